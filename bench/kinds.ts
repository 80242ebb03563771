/** Generated tables, each with one kind of anomaly. The quality benchmark and the tests share them. */
import { Random } from '../algorithms/random';

type Row = number[];
/** Gives the makers of an ordinary row and of an anomaly. */
type Kind = (random: Random) => [() => Row, () => Row];

const fill = (width: number, value: (i: number) => number): Row => Array.from({ length: width }, (_, i) => value(i));
const gaussians = (random: Random, width: number): Row => fill(width, () => random.gaussian());

function onSphere(random: Random, width: number, radius: number): Row {
  const row = gaussians(random, width);
  return row.map((value) => (radius * value) / Math.hypot(...row));
}

/** Clusters of very different spreads. An anomaly lies just outside one of the tight ones. */
function local(width: number): Kind {
  return (random) => {
    const spreads = [0.1, 0.3, 1, 2];
    const centres = spreads.map(() => gaussians(random, width));
    const near = (cluster: number, offset: Row): Row =>
      offset.map((value, i) => 10 * centres[cluster][i] + spreads[cluster] * value);
    return [
      () => near(random.below(4), gaussians(random, width)),
      () => near(random.below(2), onSphere(random, width, 3 + Math.sqrt(width) + 2 * random.unit())),
    ];
  };
}

/** Each value of an anomaly comes from a different ordinary row, so only their combination is strange. */
function broken(ordinary: () => Row): ReturnType<Kind> {
  return [ordinary, () => ordinary().map((_, i) => ordinary()[i])];
}

export const KINDS: Record<string, Kind> = {
  global: (random) => [() => gaussians(random, 8), () => fill(8, () => 12 * random.unit() - 6)],
  'local, 2 columns': local(2),
  'local, 6 columns': local(6),
  'broken linear dependency': (random) => {
    const loadings = Array.from({ length: 10 }, () => gaussians(random, 3));
    return broken(() => {
      const factors = gaussians(random, 3);
      return loadings.map((own) =>
        own.reduce((total, weight, i) => total + weight * factors[i], 0.2 * random.gaussian()),
      );
    });
  },
  'broken curved dependency': (random) =>
    broken(() => {
      const t = 4 * random.unit() - 2;
      return [t, t * t, Math.sin(2 * t), Math.abs(t)].map((value) => value + 0.08 * random.gaussian());
    }),
  'among 50 Gaussian noise columns': (random) => [
    () => gaussians(random, 55),
    () => [...onSphere(random, 5, 6), ...gaussians(random, 50)],
  ],
  'among 50 uniform noise columns': (random) => {
    const noise = (): Row => fill(50, () => random.unit());
    return [() => [...gaussians(random, 2), ...noise()], () => [...onSphere(random, 2, 4.5), ...noise()]];
  },
  'tight cluster': (random) => [() => gaussians(random, 8), () => fill(8, () => 1.8 + 0.1 * random.gaussian())],
  'sparse 0/1 columns': (random) => {
    const shares = fill(60, (i) => 0.3 * Math.pow(i / 60, 3));
    const draw = (own: Row): Row => own.map((share) => Number(random.unit() < share));
    return [() => draw(shares), () => draw(shares.toReversed())];
  },
  'heavy tails': (random) => [
    () => fill(8, () => Math.exp(1.2 * random.gaussian())),
    () => fill(8, () => Math.exp(2.4 * random.gaussian())),
  ],
};

/** CSV text of 5,000 rows, of which every 67th is an anomaly, with a `label` column. */
export function generateKind(name: string, seed = 0): string {
  const [ordinary, anomaly] = KINDS[name](new Random(seed, name));
  const rows = Array.from({ length: 5000 }, (_, i) => (i % 67 === 33 ? [1, ...anomaly()] : [0, ...ordinary()]));
  return [rows[0].map((_, i) => (i ? `x${i}` : 'label')), ...rows].join('\n');
}
