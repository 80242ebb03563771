/** The two Lambda handlers. They share one bundle, and each function has its own role. */
export { coordinate as coordinator } from '../pipelines/cloud/coordinator';
export { runCloudTask as worker } from '../pipelines/cloud/task';
