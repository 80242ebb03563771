export { growTree, setRules, setTable } from './grow';
export { products, svmEpoch } from './linear';
export { voteTree, warm } from './vote';
