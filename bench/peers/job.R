# job.R PIPELINE INPUT OUT [MODEL]: ranger does the job that job.py describes.
args <- commandArgs(trailingOnly = TRUE)
path <- args[2]
table <- if (endsWith(path, ".csv")) data.table::fread(path, data.table = FALSE) else as.data.frame(arrow::read_parquet(path))
x <- table[setdiff(names(table), c("label", "anomaly"))]
if (args[1] == "train") {
  forest <- ranger::ranger(x = x, y = factor(table$label), num.trees = 100, num.threads = 0, oob.error = FALSE, seed = 1, verbose = FALSE)
  saveRDS(forest, args[3], compress = FALSE)
} else {
  library(ranger)
  table$prediction <- as.character(predict(readRDS(args[4]), x, num.threads = 0, verbose = FALSE)$predictions)
  arrow::write_parquet(table, args[3])
}
