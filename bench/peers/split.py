"""split.py TABLE TRAIN TEST: hold out every third row of a Parquet or gzipped svmlight table."""

import gzip
import sys

import numpy as np
import pyarrow.parquet as pq

table, *paths = sys.argv[1:]
for held_out, path in enumerate(paths):
    if table.endswith(".parquet"):
        whole = pq.read_table(table)
        pq.write_table(whole.filter((np.arange(len(whole)) % 3 == 0) == held_out), path)
    else:
        with gzip.open(table) as lines, open(path, "wb") as file:
            file.writelines(line for row, line in enumerate(lines) if (row % 3 == 0) == held_out)
