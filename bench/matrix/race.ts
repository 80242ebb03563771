/** Times one cell: Shardwood through each interface, and the peers. */
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { json, type Measured, measure, median, python, WORK } from '../harness';
import type { Cell, Interface } from './cells';
import { COMMAND, type Contender, type Job, LIBRARY, PEERS } from './contenders';
import { measureHandlers, transferSeconds } from './lambda';

export interface Result {
  ours: Partial<Record<Interface, Measured>>;
  peers: Record<string, Measured>;
  /** The peer that ended first. There is none if each was stopped at the cap. */
  fastest?: string;
  /** The fastest peer's time, or the cap. */
  seconds: number;
  /** What the fastest peer would add to work from S3, as the handlers do. */
  transfer?: number;
  /** ROC-AUC or accuracy: ours, and the fastest peer's. */
  quality: [number, number?];
}

export interface Rules {
  /** Gives every peer this many seconds, even once it has lost. */
  patience?: number;
  /** Runs Shardwood alone. */
  alone?: boolean;
}

/** A peer gets this many times Shardwood's time, or at least `LEAST_CAP` seconds. */
const CAP = 3;
const LEAST_CAP = 20;
const MODEL_CAP = 60;
/** A cell is run three times if it is this quick, or else once. */
const QUICK_SECONDS = 4;
/** On more rows than this, only the peers that are fastest on some smaller table run. */
const ALL_PEERS_ROWS = 1e6;
const LARGE_PEERS = ['coniferest', 'YDF', 'oneDAL', 'River'];

const MODELS = `${WORK}/models`;
const outOf = ({ name }: Contender): string => `${WORK}/out/${name}`;

function run(contender: Contender, job: Job, cap?: number): Measured {
  rmSync(job.out, { recursive: true, force: true });
  mkdirSync(`${WORK}/out`, { recursive: true });
  return measure(contender.command(job), cap);
}

/** A peer's model is kept between runs, and so is the fact that it cannot make one in time. */
function modelOf(contender: Contender, { table }: Cell): string | undefined {
  const teacher = table.teacher();
  const input = teacher.training();
  const path = `${MODELS}/${contender.name}-${basename(input)}`;
  if (contender === COMMAND || !(existsSync(path) || existsSync(`${path}.none`))) {
    const out = outOf(contender);
    const { ending } = run(contender, { pipeline: 'train', table: teacher, input, out }, MODEL_CAP);
    mkdirSync(MODELS, { recursive: true });
    rmSync(path, { recursive: true, force: true });
    if (ending === 'done') renameSync(out, path);
    else writeFileSync(`${path}.none`, '');
  }
  return existsSync(path) ? path : undefined;
}

function jobOf(contender: Contender, cell: Cell): Job | undefined {
  const { pipeline, table } = cell;
  const job = {
    pipeline,
    table,
    input: pipeline === 'train' ? table.training() : table.whole(),
    out: outOf(contender),
  };
  if (pipeline !== 'predict') return job;
  const model = modelOf(contender, cell);
  return model ? { ...job, model } : undefined;
}

/** Of the result that `job` has left. A model is judged by its predictions for other rows. */
function qualityOf(contender: Contender, job: Job): number {
  const { pipeline, table, out } = job;
  if (pipeline !== 'train') {
    const truth = pipeline === 'predict' ? 'label' : table.anomalies;
    return json(python('quality.py', contender.rows ? `${out}/${contender.rows}` : out, truth));
  }
  const check: Job = { pipeline: 'predict', table, input: table.heldOut(), out: `${out}-check`, model: out };
  run(contender, check);
  return qualityOf(contender, check);
}

function peersFor({ pipeline, table }: Cell, { patience, alone }: Rules): Contender[] {
  const isAsked = ({ name }: Contender): boolean =>
    Boolean(patience) || (table.rows ?? 0) <= ALL_PEERS_ROWS || LARGE_PEERS.includes(name);
  return alone ? [] : PEERS.filter((peer) => peer.takes(pipeline, table) && isAsked(peer));
}

export async function raceCell(cell: Cell, rules: Rules): Promise<Result> {
  const job = jobOf(COMMAND, cell) as Job;
  const ours = async (through: Interface): Promise<Measured> => {
    const measured =
      through === 'Lambda' ? await measureHandlers(job) : run(through === 'library' ? LIBRARY : COMMAND, job);
    if (measured.ending !== 'done') throw new Error(`Shardwood failed on ${job.input}`);
    return measured;
  };
  const runs = cell.interfaces.map((): Measured[] => []);
  const ourTurn = async (): Promise<void> => {
    for (const [i, through] of cell.interfaces.entries()) runs[i].push(await ours(through));
  };
  await ourTurn();
  const first = runs[0][0].seconds;
  const peers: Record<string, Measured> = {};
  let seconds = rules.patience ?? Math.max(LEAST_CAP, CAP * first);
  let winner: { peer: Contender; job: Job; runs: Measured[] } | undefined;
  for (const peer of peersFor(cell, rules)) {
    const own = jobOf(peer, cell);
    if (!own) continue;
    const measured = run(peer, own, rules.patience ?? seconds);
    peers[peer.name] = measured;
    if (measured.ending !== 'done' || measured.seconds >= seconds) continue;
    seconds = measured.seconds;
    winner = { peer, job: own, runs: [measured] };
  }
  for (let round = 1; round < (first < QUICK_SECONDS ? 3 : 1); round++) {
    await ourTurn();
    if (winner && seconds < 2 * QUICK_SECONDS) winner.runs.push(run(winner.peer, winner.job));
  }
  if (winner) peers[winner.peer.name] = median(winner.runs);
  const fetched = [job.input, ...(winner?.job.model ? [winner.job.model] : [])];
  return {
    ours: Object.fromEntries(cell.interfaces.map((through, i) => [through, median(runs[i])])),
    peers,
    fastest: winner?.peer.name,
    seconds: winner ? peers[winner.peer.name].seconds : seconds,
    transfer: cell.interfaces.includes('Lambda') ? await transferSeconds(fetched, winner?.job.out) : undefined,
    quality: [qualityOf(COMMAND, job), winner && qualityOf(winner.peer, winner.job)],
  };
}
