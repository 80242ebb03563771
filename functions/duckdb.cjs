// In the functions' bundle this stands for @duckdb/node-bindings, whose Linux build is put beside it.
module.exports = require('./duckdb.node');
