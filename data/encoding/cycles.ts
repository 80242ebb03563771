/** A time's code is (⌊its seconds since 1970 / seconds⌋ + shift) mod period. That year began on a Thursday, and Monday is 0. */
export const CYCLES = {
  hour: { seconds: 3600, period: 24, shift: 0 },
  weekday: { seconds: 86400, period: 7, shift: 3 },
} as const;
