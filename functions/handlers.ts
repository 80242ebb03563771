/** The two Lambda handlers. They share one bundle, and each function has its own role. */
import { database } from '../data/duckdb/database';

export { coordinate as coordinator } from '../pipelines/cloud/coordinator';
export { runCloudTask as worker } from '../pipelines/cloud/task';

// It opens while the first requests to S3 are under way.
database();
