"""scikit-learn's forest, or oneDAL's where it is installed, doing the jobs that the benchmarks give Shardwood."""

import json
import pickle
import sys

import numpy as np
import pandas as pd


def generate(path, rows, seed):
    """18 columns, and two classes with a noisy, curved boundary."""
    random = np.random.default_rng(int(seed))
    x = random.normal(size=(int(rows), 18)).astype("float32")
    score = x[:, 0] + x[:, 1] * x[:, 2] + np.sin(2 * x[:, 3]) + 0.3 * x[:, 4:10].sum(axis=1)
    pd.DataFrame(x).add_prefix("x").assign(label=(score + random.normal(size=len(x)) > 0).astype("int32")).to_parquet(path)


def train(path, model):
    """It saves the model, but writes no rows and no out-of-bag votes, which Shardwood does."""
    try:
        from sklearnex.ensemble import RandomForestClassifier
    except ImportError:
        from sklearn.ensemble import RandomForestClassifier
    if path.endswith(".parquet"):
        x = pd.read_parquet(path)
        y = x.pop("label")
    else:
        from sklearn.datasets import load_svmlight_file

        x, y = load_svmlight_file(path)
    with open(model, "wb") as file:
        pickle.dump(RandomForestClassifier(100, n_jobs=-1, random_state=0).fit(x, y), file, protocol=5)


def predict(path, model, out):
    with open(model, "rb") as file:
        forest = pickle.load(file)
    table = pd.read_parquet(path)
    probabilities = forest.predict_proba(table.drop(columns="label"))
    table["prediction"] = forest.classes_[probabilities.argmax(axis=1)]
    table["confidence"] = probabilities.max(axis=1)
    table.to_parquet(out)
    with open(f"{out}.json", "w") as file:
        json.dump({"metrics": {"accuracy": (table["prediction"] == table["label"]).mean()}}, file)


{"generate": generate, "train": train, "predict": predict}[sys.argv[1]](*sys.argv[2:])
