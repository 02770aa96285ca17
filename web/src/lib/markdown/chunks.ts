// Cuts a long note into chunks that can each be read as Markdown, so that no single step holds the page up.

export interface Chunk {
  /** Where `text` starts in the note. */
  start: number;
  text: string;
  /** The opening of the code block or table that the chunk continues. */
  opening: string;
}

/** A chunk ends between two blocks once it has the first length, and at the next line or space at the second. */
const [usualLength, maxLength] = [3_000, 8_000];

/** Each line with its end. A very long one comes in pieces. */
const linePattern = /[^\n]{0,2000}(?:\n|$)|[^\n]{1,2000}[ 。]|[^\n]{1,2000}/gu;

export function chunksOf(note: string): Chunk[] {
  const chunks: Chunk[] = [];
  let [start, opening] = [0, ""];
  let [fence, table, previous] = ["", "", "\n"];
  const cut = (end: number) => {
    chunks.push({ start, text: note.slice(start, end), opening });
    [start, opening] = [end, fence ? `${fence}\n` : table];
  };
  for (const { 0: line, index } of note.matchAll(linePattern)) {
    const startsBlock = !fence && previous.trim() === "" && /^\S/.test(line);
    if (line && index - start >= (startsBlock ? usualLength : maxLength)) cut(index);
    const [, marks = "", rest = ""] = /^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
    if (!fence) fence = marks;
    else if (marks.startsWith(fence) && rest.trim() === "") fence = "";
    if (line.trim() === "" || marks) table = "";
    else if (!table && previous.includes("|") && /^[ |:]*-[-|:\s]*$/.test(line)) table = previous + line;
    previous = line;
  }
  cut(note.length);
  return chunks;
}
