/** A file with the folders that it was found in, outermost first. */
export interface Picked {
  file: File;
  folders: string[];
}

export function fromInput(input: HTMLInputElement): Picked[] {
  const picked = [...(input.files ?? [])].map((file) => ({
    file,
    folders: file.webkitRelativePath.split("/").slice(0, -1),
  }));
  input.value = ""; // or choosing the same files again would be no change
  return picked;
}

export async function fromDrop(transfer: DataTransfer): Promise<Picked[]> {
  // The items are gone once the event's handler has awaited anything.
  const found = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory
      ? walk(entry, [])
      : Promise.resolve(file ? [{ file, folders: [] }] : []);
  });
  return (await Promise.all(found)).flat();
}

async function walk(entry: FileSystemEntry, folders: string[]): Promise<Picked[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => {
      (entry as FileSystemFileEntry).file(resolve, reject);
    });
    return [{ file, folders }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Picked[][] = [];
  for (;;) {
    // A hundred at a time.
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => {
      reader.readEntries(resolve, reject);
    });
    if (!entries.length) return found.flat();
    found.push(...(await Promise.all(entries.map((each) => walk(each, [...folders, entry.name])))));
  }
}

/** What was chosen by hand is for the server to judge; in a folder, the suffix decides. */
export function isWanted({ file, folders }: Picked, suffixes: string[]): boolean {
  const name = file.name.toLowerCase();
  return !folders.length || (!name.startsWith(".") && suffixes.some((end) => name.endsWith(end)));
}
