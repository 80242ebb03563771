"""A LocalStack plug-in that runs each Lambda environment as a local Node process.

It enforces a function's timeout, but not its memory, architecture or Node version.
"""

import json
import os
import select
import shutil
import subprocess
import tempfile

from localstack.services.lambda_.invocation.plugins import RuntimeExecutorPlugin

RUNNER = os.path.join(os.path.dirname(__file__), "runner.cjs")
INHERITED = ("PATH", "NODE_OPTIONS", "AWS_EC2_METADATA_DISABLED", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE")


class Plugin(RuntimeExecutorPlugin):
    name = "process"

    def load(self, *args, **kwargs):
        # These can be imported only once LocalStack has loaded its Lambda service.
        from localstack.services.lambda_.invocation.lambda_models import InvocationResult
        from localstack.services.lambda_.invocation.runtime_executor import RuntimeExecutor

        class ProcessExecutor(RuntimeExecutor):
            process = None

            def start(self, env_vars):
                self.root = str(self.function_version.config.code.get_unzipped_code_location())
                self.tmp = tempfile.mkdtemp(prefix="lambda-")
                self.log = open(os.path.join(self.tmp, ".log"), "ab+")
                self.logged = 0
                self.env = {name: str(value) for name, value in env_vars.items()}
                self.env |= {name: os.environ[name] for name in INHERITED if name in os.environ}
                self.env |= {"LAMBDA_TASK_ROOT": self.root, "TMPDIR": self.tmp}

            def _spawn(self):
                read_end, write_end = os.pipe()
                self.process = subprocess.Popen(
                    ["node", RUNNER, str(write_end)],
                    cwd=self.root,
                    env=self.env,
                    pass_fds=[write_end],
                    stdin=subprocess.PIPE,
                    stdout=self.log,
                    stderr=self.log,
                )
                os.close(write_end)
                self.replies = os.fdopen(read_end, "rb")

            def _kill(self):
                if self.process:
                    self.process.kill()
                    self.process.wait()
                    self.replies.close()
                    self.process = None

            def invoke(self, payload):
                if self.process is None or self.process.poll() is not None:
                    self._spawn()
                timeout = self.function_version.config.timeout
                self.process.stdin.write(json.dumps(payload).encode() + b"\n")
                self.process.stdin.flush()
                answered = select.select([self.replies], [], [], timeout)[0]
                line = self.replies.readline() if answered else b""
                if line:
                    reply = json.loads(line)
                else:
                    self._kill()
                    error = {"errorType": "Runtime.ExitError", "errorMessage": "Runtime exited"}
                    if not answered:
                        error = {"errorType": "Sandbox.Timedout", "errorMessage": f"Task timed out after {timeout} s"}
                    reply = {"error": True, "body": json.dumps(error)}
                return InvocationResult(payload["invoke-id"], reply["body"].encode(), reply["error"], self.get_logs())

            def get_logs(self):
                data = os.pread(self.log.fileno(), 1 << 20, self.logged)
                self.logged += len(data)
                return data.decode(errors="replace")

            def stop(self):
                self._kill()
                self.log.close()
                shutil.rmtree(self.tmp, ignore_errors=True)

            def get_address(self):
                return "127.0.0.1"

            def get_endpoint_from_executor(self):
                return "127.0.0.1"

            def get_runtime_endpoint(self):
                return "http://127.0.0.1"

            @classmethod
            def prepare_version(cls, version):
                version.config.code.prepare_for_execution()

            @classmethod
            def cleanup_version(cls, version):
                pass

        return ProcessExecutor
