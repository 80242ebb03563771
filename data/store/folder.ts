/** A folder as a store. Its calls block, since a trip to a thread of the pool takes longer than most of them. */
import { randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { changedError } from './changed';
import type { Store, StoredFile } from './store';

function statFile(location: string): StoredFile | undefined {
  try {
    const stats = statSync(location, { throwIfNoEntry: false });
    return stats?.isFile()
      ? { location, size: stats.size, version: `${stats.ino}-${stats.size}-${stats.mtimeMs}` }
      : undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOTDIR') throw error;
    return undefined;
  }
}

export const folderStore: Store = {
  remote: false,
  stat: async (location) => statFile(location),

  async list(folder, pattern = '**') {
    if (!existsSync(folder || '/')) return [];
    const { glob } = await import('tinyglobby');
    const paths = await glob(pattern, { cwd: folder || '/', absolute: true });
    return paths.map(statFile).filter((file) => file !== undefined);
  },

  async get(location, range) {
    if (!range) return readFileSync(location);
    const file = openSync(location, 'r');
    try {
      const buffer = Buffer.allocUnsafeSlow(range[1] - range[0]);
      return buffer.subarray(0, readSync(file, buffer, { position: range[0] }));
    } finally {
      closeSync(file);
    }
  },

  async put(location, bytes) {
    mkdirSync(dirname(location), { recursive: true });
    const partial = `${dirname(location)}/.partial-${randomUUID()}`;
    writeFileSync(partial, bytes);
    renameSync(partial, location);
  },

  async putFile(location, path) {
    mkdirSync(dirname(location), { recursive: true });
    renameSync(path, location);
    return statFile(location) as StoredFile;
  },

  async fetch({ location, version }) {
    if (statFile(location)?.version !== version) throw changedError(location);
    return location;
  },

  async remove(locations) {
    for (const location of locations) rmSync(location, { force: true });
  },
};
