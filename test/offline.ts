import { clientVariables } from '../tools/localstack';

// No test may reach AWS. Nothing listens on the discard port.
Object.assign(process.env, clientVariables(9), { AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true' });
