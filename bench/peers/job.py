"""job.py PEER PIPELINE INPUT OUT [MODEL]: one peer does one whole job, from the file to its results.

Polars reads and writes, as the fastest way to do so from Python. A forest has 100 trees. `train` saves only the model,
and the other jobs write every row back with its result. No peer gives reasons, out-of-bag votes or a report.
"""

import os
import pickle
import sys

import numpy as np

peer, pipeline, path, out, *model_path = sys.argv[1:]
CORES = len(os.sched_getaffinity(0))
WINDOW = 1000


def read(known=None):
    """The table, its features as float32, and what a later table needs to get the same features."""
    import polars as pl

    if ".svmlight" in path:
        from sklearn.datasets import load_svmlight_file

        x, label = load_svmlight_file(path, dtype=np.float32, zero_based=True)
        x.resize(x.shape[0], known or x.shape[1])
        x.indices, x.indptr = x.indices.astype("int32"), x.indptr.astype("int32")
        return pl.DataFrame({"label": label.astype("int32")}), x, x.shape[1]
    table = pl.read_csv(path, infer_schema_length=1000) if path.endswith(".csv") else pl.read_parquet(path)
    features = table.drop("label", "anomaly", strict=False)
    texts = known or {name: table[name].drop_nulls().unique().sort().to_list() for name, kind in features.schema.items() if kind == pl.String}
    if texts:
        features = features.with_columns(pl.col(name).cast(pl.Enum(own), strict=False).to_physical() for name, own in texts.items())
    return table, features.cast(pl.Float32).fill_null(-1).to_numpy(order="c"), texts


def write(table, **results):
    import polars as pl

    table.with_columns(pl.Series(name, own) for name, own in results.items()).write_parquet(out, compression="snappy")


def by_column(x):
    return {f"f{i}": own for i, own in enumerate(np.asfortranarray(x).T)}


def detect(x):
    if peer == "scikit-learn":
        from joblib import parallel_backend
        from sklearn.ensemble import IsolationForest

        forest = IsolationForest(random_state=0).fit(x)
        # Whatever n_jobs says, it scores on every core only under this backend.
        with parallel_backend("threading", n_jobs=CORES):
            return -forest.score_samples(x)
    if peer == "isotree":
        from isotree import IsolationForest

        return IsolationForest(sample_size=256, ntrees=100, ndim=1, missing_action="fail", nthreads=CORES).fit(x).predict(x)
    from coniferest.isoforest import IsolationForest

    return -IsolationForest(n_jobs=CORES, random_seed=0).fit(x).score_samples(x)


def stream(x):
    """Half-Space Trees need values from 0 to 1, so they get each column's whole range in advance."""
    from river.anomaly import HalfSpaceTrees

    trees, scores = HalfSpaceTrees(window_size=WINDOW, seed=0), np.empty(len(x))
    for i, values in enumerate((x - x.min(0)) / np.maximum(np.ptp(x, axis=0), 1e-30)):
        row = dict(enumerate(values.tolist()))
        scores[i] = trees.score_one(row)
        trees.learn_one(row)
    return scores


def train(x, y, classes):
    if peer == "LightGBM":
        import lightgbm

        rules = {"boosting": "rf", "bagging_fraction": 0.632, "bagging_freq": 1, "num_leaves": 4096, "min_data_in_leaf": 5}
        goal = {"objective": "binary"} if classes == 2 else {"objective": "multiclass", "num_class": classes}
        share = {"feature_fraction_bynode": x.shape[1] ** -0.5, "num_threads": CORES, "verbose": -1}
        return lightgbm.train({**rules, **goal, **share}, lightgbm.Dataset(x, y), 100)
    if peer == "YDF":
        import ydf

        learner = ydf.RandomForestLearner(
            label="y", num_trees=100, compute_oob_performances=False, discretize_numerical_columns=True, num_threads=CORES
        )
        return learner.train({**by_column(x), "y": y}, verbose=0)
    if peer == "oneDAL":
        from sklearnex.ensemble import RandomForestClassifier
    else:
        from sklearn.ensemble import RandomForestClassifier
    return RandomForestClassifier(100, n_jobs=CORES, random_state=0).fit(x, y)


def predict(forest, x):
    """Each row's probability for each class."""
    if peer not in ("LightGBM", "YDF"):
        return forest.predict_proba(x)
    votes = forest.predict(x, num_threads=CORES) if peer == "LightGBM" else forest.predict(by_column(x), num_threads=CORES)
    votes = np.column_stack([1 - votes, votes]) if votes.ndim == 1 else votes
    return votes if peer == "LightGBM" else votes[:, np.argsort([int(name) for name in forest.label_classes()])]


if pipeline == "train":
    table, x, known = read()
    names = table["label"].unique().sort()
    forest = train(x, names.search_sorted(table["label"]).to_numpy().astype("int32"), len(names))
    with open(out, "wb") as file:
        pickle.dump((forest, known, names.to_list()), file, protocol=5)
elif pipeline == "predict":
    with open(model_path[0], "rb") as file:
        forest, known, names = pickle.load(file)
    table, x, _ = read(known)
    votes = predict(forest, x)
    write(table, prediction=np.array(names)[votes.argmax(axis=1)], confidence=votes.max(axis=1))
else:
    table, x, _ = read()
    scores = {"detect": detect, "stream": stream}[pipeline](x)
    write(table, anomaly_score=scores, is_anomaly=scores > 0.6)
