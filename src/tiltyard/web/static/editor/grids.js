// Lining up the cells of a grid in the rules, such as a table of hit locations.

const cellsOf = (line) =>
  [...`|${line}`.matchAll(/\|((?:"[^"]*"?|#.*|[^|"#])*)/g)].map(([, cell]) => cell.trim());

export const isGridLine = (line) => /^\s+(?:"[^"]*"|[^|"#])*\|/.test(line);

/** The same lines, with spaces before each bar so that the bars stand in columns. */
export function linedUp(lines) {
  const margin = lines[0].match(/^\s*/)[0];
  const rows = lines.map(cellsOf);
  const width = (x) => Math.max(...rows.map((cells) => (x < cells.length - 1 ? cells[x].length : 0)));
  return rows.map((cells) => (margin + cells.map((cell, x) => cell.padEnd(width(x))).join(" | ")).trimEnd());
}
