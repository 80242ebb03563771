"""scikit-learn's side of the scoring and quality benchmarks."""

import json
import sys
import time

import pandas as pd
from sklearn.ensemble import IsolationForest, RandomForestClassifier


def read(path):
    return (pd.read_csv if path.endswith(".csv") else pd.read_parquet)(path).drop(columns="anomaly", errors="ignore")


def score(path):
    """Scoring alone, on one core."""
    rows = read(path).drop(columns="label").to_numpy()
    forest = IsolationForest(random_state=0).fit(rows)
    started = time.perf_counter()
    forest.score_samples(rows)
    return {"seconds": time.perf_counter() - started}


def one_row(path, kind, calls):
    """Scoring one row at a time, as inside an API. A classifier's classes are a function of three columns."""
    rows = read(path).drop(columns="label").to_numpy()
    forest = IsolationForest() if kind == "detect" else RandomForestClassifier()
    forest.fit(rows, rows[:, 0] + rows[:, 1] * rows[:, 2] > 0)
    judge = forest.score_samples if kind == "detect" else forest.predict_proba
    started = time.perf_counter()
    for row in range(int(calls)):
        judge(rows[row : row + 1])
    return {"seconds": time.perf_counter() - started}


def quality(seeds, *paths):
    from sklearn.metrics import average_precision_score, roc_auc_score

    results = []
    for path in paths:
        table = read(path)
        label = table.pop("label")
        runs = [-IsolationForest(random_state=seed).fit(table).score_samples(table) for seed in range(int(seeds))]
        results.append(
            {
                "rocAuc": sum(roc_auc_score(label, scores) for scores in runs) / len(runs),
                "averagePrecision": sum(average_precision_score(label, scores) for scores in runs) / len(runs),
            }
        )
    return results


print(json.dumps({"score": score, "one-row": one_row, "quality": quality}[sys.argv[1]](*sys.argv[2:])))
