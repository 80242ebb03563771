"""measure.py CAP COMMAND...: run it for at most CAP seconds, and print its wall time, its peak memory and how it ended."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time

log = tempfile.TemporaryFile()
os.sync()  # so that it does not wait for what an earlier run wrote
started = time.perf_counter()
child = subprocess.Popen(sys.argv[2:], stdout=log, stderr=log, start_new_session=True)
for stop in (signal.SIGALRM, signal.SIGINT, signal.SIGTERM):
    signal.signal(stop, lambda *_: os.killpg(child.pid, signal.SIGKILL))
signal.setitimer(signal.ITIMER_REAL, float(sys.argv[1]))
_, status, usage = os.wait4(child.pid, 0)
seconds = time.perf_counter() - started
signal.setitimer(signal.ITIMER_REAL, 0)
ending = "done" if status == 0 else "capped" if seconds >= float(sys.argv[1]) else "failed"
if ending == "failed":
    log.seek(0)
    sys.stderr.buffer.write(log.read()[-2000:])
print(json.dumps({"seconds": seconds, "megabytes": usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), "ending": ending}))
