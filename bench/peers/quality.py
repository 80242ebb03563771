"""quality.py RESULT TRUTH: the accuracy of a result's predictions, or the ROC-AUC of its anomaly scores."""

import glob
import os
import sys

import polars as pl

path, truth = sys.argv[1:]
result = pl.scan_parquet(sorted(glob.glob(f"{path}/*.parquet")) if os.path.isdir(path) else path)
if "prediction" in result.collect_schema():
    figure = result.select((pl.col("prediction").cast(str) == pl.col(truth).cast(str)).fill_null(False).mean())
else:
    strange = ~pl.col(truth).cast(str).is_in(["0", "normal", "normal."])
    count, rest = strange.sum().cast(float), (~strange).sum().cast(float)
    ranks = pl.col("anomaly_score").fill_null(0).rank().filter(strange).sum()
    figure = result.select((ranks - count * (count + 1) / 2) / (count * rest))
print(figure.collect().item())
