import { randomUUID } from 'node:crypto';
import { mkdir, open, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { glob } from 'tinyglobby';
import { mapLimited } from '../parallel';
import { changedError } from './changed';
import type { Store, StoredFile } from './store';

async function statFile(location: string): Promise<StoredFile | undefined> {
  const stats = await stat(location).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
  });
  return stats?.isFile()
    ? { location, size: stats.size, version: `${stats.ino}-${stats.size}-${stats.mtimeMs}` }
    : undefined;
}

export const folderStore: Store = {
  remote: false,
  stat: statFile,

  async list(folder, pattern = '**') {
    const paths = await glob(pattern, { cwd: folder || '/', absolute: true });
    return (await mapLimited(paths, 64, statFile)).filter((file) => file !== undefined);
  },

  async get(location, range) {
    if (!range) return readFile(location);
    const file = await open(location);
    try {
      const { buffer, bytesRead } = await file.read(Buffer.alloc(range[1] - range[0]), { position: range[0] });
      return buffer.subarray(0, bytesRead);
    } finally {
      await file.close();
    }
  },

  async put(location, bytes) {
    await mkdir(dirname(location), { recursive: true });
    const partial = `${dirname(location)}/.partial-${randomUUID()}`;
    await writeFile(partial, bytes);
    await rename(partial, location);
  },

  async putFile(location, path) {
    await mkdir(dirname(location), { recursive: true });
    await rename(path, location);
  },

  async fetch({ location, version }) {
    if ((await statFile(location))?.version !== version) throw changedError(location);
    return location;
  },

  async remove(locations) {
    await mapLimited(locations, 64, (location) => rm(location, { force: true }));
  },
};
