"""The stream benchmarks' Python side. A matrix is a file of little-endian doubles, row by row."""

import json
import sys
import time

import numpy as np


def matrix(table, out):
    """The table as the peers need it: strings as codes, and each column scaled to 0..1 by its whole range."""
    import pandas as pd

    frame = pd.read_parquet(table).drop(columns=["label", "anomaly"], errors="ignore")
    frame = frame.apply(lambda c: c if pd.api.types.is_numeric_dtype(c) else pd.Series(pd.factorize(c)[0]))
    rows = frame.to_numpy(float)
    ((rows - rows.min(0)) / np.maximum(np.ptp(rows, axis=0), 1e-300)).astype("<f8").tofile(out)
    return rows.shape[1]


def read(path, width, count):
    return np.fromfile(path, "<f8").reshape(-1, int(width))[: int(count)]


def river(path, width, count, window, out):
    from river.anomaly import HalfSpaceTrees

    rows = [dict(enumerate(row)) for row in read(path, width, count).tolist()]
    trees, scores = HalfSpaceTrees(window_size=int(window), seed=0), []
    started = time.perf_counter()
    for row in rows:
        scores.append(trees.score_one(row))
        trees.learn_one(row)
    rate = len(rows) / (time.perf_counter() - started)
    np.array(scores, "<f8").tofile(out)
    return rate


def dsalmon(path, width, count, window):
    from dSalmon.outlier import SWLOF

    rows = read(path, width, count)
    started = time.perf_counter()
    SWLOF(window=int(window), k=5).fit_predict(rows)
    return len(rows) / (time.perf_counter() - started)


def auc(table, scores, skip):
    import pandas as pd
    from sklearn.metrics import roc_auc_score

    return roc_auc_score(pd.read_parquet(table)["label"][int(skip) :], np.fromfile(scores, "<f8")[int(skip) :])


print(json.dumps({"matrix": matrix, "river": river, "dsalmon": dsalmon, "auc": auc}[sys.argv[1]](*sys.argv[2:])))
