/** A generated table of card payments over 90 days, with a few planted frauds. */
import { Random } from '../algorithms/random';

export interface Transaction {
  transaction_id: string;
  time: string;
  customer_id: number;
  category: string;
  channel: string;
  country: string;
  amount: number;
  items: number;
  km_from_home: number | '';
  minutes_since_last: number;
  card_present: boolean;
  /** The kind of fraud that was planted, or `no`. */
  planted: string;
}

/** Each category's share of payments, its usual price for an item, and its usual number of items. */
const CATEGORIES: [name: string, share: number, price: number, items: number][] = [
  ['grocery', 34, 4, 9],
  ['restaurant', 22, 14, 2.5],
  ['fuel', 14, 45, 1],
  ['clothing', 12, 35, 2],
  ['pharmacy', 10, 11, 2],
  ['electronics', 8, 110, 1.2],
];
const COUNTRIES = { DE: 82, FR: 7, NL: 6, AT: 5 };
const HOURS = [2, 1, 1, 1, 1, 2, 4, 8, 12, 14, 15, 17, 20, 18, 15, 15, 17, 20, 20, 16, 12, 8, 5, 3];
const FRAUD_RATE = 0.002;
const START = Date.UTC(2026, 0, 5);

const FRAUDS: Record<string, (row: Transaction, random: Random) => Partial<Transaction>> = {
  'huge amount': ({ amount }, random) => ({ amount: 3000 + amount + 6000 * random.unit() }),
  'card testing': (_, random) => ({ items: 60 + random.below(60), amount: 1 + random.unit(), minutes_since_last: 0 }),
  'far away': (_, random) => ({
    country: ['BR', 'ID', 'NG', 'PH', 'VE'][random.below(5)],
    km_from_home: 6000 + random.below(5000),
  }),
};

function ordinary(random: Random, index: number, day: number): Transaction {
  const around = (usual: number, spread: number): number => usual * Math.exp(spread * random.gaussian());
  const pick = (weights: number[]): number => random.weighted(weights, weights.length);
  const [category, , price, usualItems] = CATEGORIES[pick(CATEGORIES.map(([, share]) => share))];
  const items = Math.max(1, Math.round(around(usualItems, 0.4)));
  const online = random.unit() < 0.25;
  const seconds = 86400 * day + 3600 * pick(HOURS) + random.below(3600);
  return {
    transaction_id: `T${1_000_000 + index}`,
    time: new Date(START + 1000 * seconds).toISOString().slice(0, 19).replace('T', ' '),
    customer_id: 40_000 + random.below(5000),
    category,
    channel: online ? 'online' : random.unit() < 0.7 ? 'contactless' : 'chip',
    country: Object.keys(COUNTRIES)[pick(Object.values(COUNTRIES))],
    amount: items * around(price, 0.35),
    items,
    km_from_home: online ? '' : Math.round(10 * around(6, 0.6)) / 10,
    minutes_since_last: Math.round(around(600, 0.6)),
    card_present: !online,
    planted: 'no',
  };
}

export function transactions(rows: number, { seed = 0, firstDay = 0 } = {}): Transaction[] {
  const random = new Random(seed, 'transactions');
  const kinds = Object.keys(FRAUDS);
  return Array.from({ length: rows }, (_, index) => {
    const row = ordinary(random, index, firstDay + Math.floor((90 * index) / rows));
    if (random.unit() < FRAUD_RATE) {
      row.planted = kinds[random.below(kinds.length)];
      Object.assign(row, FRAUDS[row.planted](row, random));
    }
    return { ...row, amount: Math.round(100 * row.amount) / 100 };
  });
}

/** Only for values with no comma or quote in them. */
export function toCsv(rows: readonly object[]): string {
  return `${[Object.keys(rows[0]), ...rows.map(Object.values)].join('\n')}\n`;
}
