import * as z from 'zod/mini';
import { STREAM_METHODS, WINDOWS } from '../../algorithms/stream/method';
import { label, positive, reading, writing } from './common';
import { choice, text, whole } from './declare';

/** The method, the window and the seed have no defaults here, since a saved state brings its own. */
export const STREAM_OPTIONS = z.strictObject({
  method: choice(STREAM_METHODS, 'the detector (default: ensemble)'),
  window: whole(WINDOWS.least, WINDOWS.most.ensemble, `rows in the window (default: ${WINDOWS.usual})`),
  state: text('FILE', 'go on from this file if it exists, and save the detector to it at the end'),
  label,
  positive,
  seed: whole(0, Number.MAX_SAFE_INTEGER, 'the same seed gives the same result (default: 0)'),
  ...writing,
  ...reading,
});

export type StreamRunSettings = z.output<typeof STREAM_OPTIONS>;
