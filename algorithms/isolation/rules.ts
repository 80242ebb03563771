/** How an isolation tree picks a node's feature and cut. */
export const SPLIT_RULES = ['low-entropy', 'highest-entropy', 'random'] as const;
export const CUT_RULES = ['sparse', 'median', 'mean', 'random'] as const;

export interface Rules {
  split: (typeof SPLIT_RULES)[number];
  cut: (typeof CUT_RULES)[number];
}
