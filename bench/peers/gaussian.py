"""gaussian.py ROWS COLUMNS PATH: write a generated table as pandas does by default."""

import sys

import numpy as np
import pandas as pd

rows, columns, path = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
table = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns))).add_prefix("x")
table.to_csv(path, index=False) if path.endswith(".csv") else table.to_parquet(path)
