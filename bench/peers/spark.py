"""spark.py JAR PIPELINE INPUT OUT [MODEL]: Spark in local mode does the job that job.py describes.

Its forest is MLlib's, at depth 16. Its isolation forest is LinkedIn's, from JAR.
"""

import os
import sys

os.environ["SPARK_LOCAL_IP"] = os.environ["SPARK_LOCAL_HOSTNAME"] = "127.0.0.1"

from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.classification import RandomForestClassifier
from pyspark.ml.feature import IndexToString, StringIndexer, VectorAssembler
from pyspark.sql import DataFrame, SparkSession

jar, pipeline, path, out, *model_path = sys.argv[1:]
settings = {"spark.jars": jar, "spark.ui.enabled": False, "spark.driver.memory": "8g", "spark.log.level": "OFF"}
spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
table = spark.read.csv(path, header=True, inferSchema=True) if path.endswith(".csv") else spark.read.parquet(path)
features = VectorAssembler(inputCols=[name for name in table.columns if name not in ("label", "anomaly")], outputCol="features")

if pipeline == "train":
    classes = StringIndexer(inputCol="label", outputCol="class").fit(table)
    forest = RandomForestClassifier(labelCol="class", predictionCol="code", numTrees=100, maxDepth=16, seed=0)
    names = IndexToString(inputCol="code", outputCol="prediction", labels=classes.labels)
    Pipeline(stages=[features, classes, forest, names]).fit(table).save(out)
elif pipeline == "predict":
    PipelineModel.load(model_path[0]).transform(table).select(*table.columns, "prediction").write.parquet(out)
else:
    rows = features.transform(table)._jdf
    forest = spark._jvm.com.linkedin.relevance.isolationforest.IsolationForest().setScoreCol("anomaly_score").setRandomSeed(1)
    DataFrame(forest.fit(rows).transform(rows), spark).drop("features").write.parquet(out)
