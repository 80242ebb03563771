"""generate.py SHAPE ROWS SEED PATH: write a table as pyarrow does by default, or as CSV or svmlight.

Every table has a class in `label`. All but the sparse one have `anomaly` too, which is 1 in the rows that were moved.
"""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

GROUP = 1 << 20
shape, rows, seed, path = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4]
random = np.random.default_rng(seed)


def world():
    """What every table of a shape shares, whatever its seed."""
    return np.random.default_rng(12345)


def boundary(x):
    """Two classes, with a noisy, curved boundary."""
    score = x[0] + x[1] * x[2] + np.sin(2 * x[3]) + 0.3 * x[4:10].sum(axis=0)
    return (score + random.normal(size=len(score)) > 0).astype("int32")


def columns(x, label, **more):
    """One row in a hundred is moved in a fifth of its columns."""
    anomaly = random.random(x.shape[1]) < 0.01
    moved = (len(x), anomaly.sum())
    x[:, anomaly] += 3 * random.normal(size=moved) * (random.random(moved) < 0.2)
    return {**{f"x{i}": own for i, own in enumerate(x)}, **more, "label": label, "anomaly": anomaly.astype("int32")}


def gaussian(width, dtype):
    def make(count):
        x = random.standard_normal((width, count), dtype)
        return columns(x, boundary(x))

    return make


def classes(count):
    label = random.integers(100, size=count, dtype="int32")
    return columns(world().normal(size=(20, 100))[:, label] + random.normal(size=(20, count)), label)


def strings(count):
    """Twelve columns of 3 to 5,000 texts, skewed as real ones are, and four of numbers."""
    fixed, texts, effects = world(), {}, []
    for i, size in enumerate([3, 5, 8, 12, 20, 40, 60, 100, 200, 500, 2000, 5000]):
        letters = fixed.integers(97, 123, size=(size, 6 + 2 * i), dtype="uint8")
        codes = (size * random.random(count) ** 3).astype("int32")
        texts[f"s{i}"] = pa.array([bytes(word).decode() for word in letters]).take(codes)
        effects.append(fixed.normal(size=size)[codes])
    x = random.normal(size=(4, count))
    table = columns(x, boundary(np.vstack([effects[0], x[:3], effects[1:]])), **texts)
    return {name: own.round(2) if name[0] == "x" else own for name, own in table.items()}


def write_sparse():
    """Documents of about 60 words out of 50,000."""
    weights = world().normal(size=50_000) * (np.arange(50_000) < 500)
    with open(path, "w") as file:
        for _ in range(rows):
            words, counts = np.unique((50_000 ** random.random(70)).astype(int), return_counts=True)
            label = int(weights[words].sum() - weights[1:40].sum() / 2 + random.normal() > 0)
            print(label, *(f"{word}:{count}" for word, count in zip(words, counts)), file=file)


def write_table(make):
    writer = None
    for start in range(0, rows, GROUP):
        table = pa.table(make(min(GROUP, rows - start)))
        if path.endswith(".csv"):
            writer = writer or pa.csv.CSVWriter(path, table.schema, write_options=pa.csv.WriteOptions(quoting_style="none"))
        writer = writer or pa.parquet.ParquetWriter(path, table.schema)
        writer.write_table(table)
    writer.close()


SHAPES = {
    "narrow": gaussian(20, "float64"),
    "wide": gaussian(500, "float32"),
    "widest": gaussian(10_000, "float32"),
    "classes": classes,
    "strings": strings,
}
write_sparse() if shape == "sparse" else write_table(SHAPES[shape])
