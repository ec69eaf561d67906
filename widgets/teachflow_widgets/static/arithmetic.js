// Writes out one cell's arithmetic, its chain rule, and the windows that it read.
function cellName({ name, shape }, position) {
  const index = [];
  for (const size of [...shape].reverse()) {
    index.unshift(position % size);
    position = Math.floor(position / size);
  }
  return index.length > 0 ? `${name}[${index.join(", ")}]` : name;
}

function drawWorking(result, cell, sources) {
  const name = element("tf-working-name", cellName(result, cell.at));
  const answer = element("tf-answer", cell.value);
  const windows = (cell.windows ?? []).map((shown) => drawWindow(shown, sources));
  return [
    drawEquation(name, cell.symbols, cell.text, answer, sources),
    ...(cell.asides ?? []).map(([name, symbols, text, value]) =>
      drawEquation(element("tf-line-name", name), symbols, text, element("tf-line-value", value), sources)),
    element("tf-evidence", ...(cell.chain ? [drawChain(cell, sources)] : []), ...windows),
  ];
}

// name = symbols = numbers = value. A line that is too long breaks before one of its equals signs.
function drawEquation(name, symbols, text, value, sources) {
  const side = (className, ...parts) => [" ", element(className, "=\u00a0", ...parts)];
  return element(
    "tf-arithmetic",
    name,
    ...(symbols ? side("tf-side tf-symbols", symbols) : []),
    ...(text === value.textContent ? [] : side(symbols ? "tf-side" : "", ...drawArithmetic(text, sources))),
    ...side("", value),
  );
}

// In the text, {1:7:0.5} is the number 0.5, from cell 7 of input 1.
function drawArithmetic(text, sources) {
  const pieces = text.split(/\{(.*?)\}/);
  return pieces.map((piece, index) => {
    if (index % 2 === 0) return piece;
    const [source, position, number] = piece.split(":");
    const name = cellName(sources[source], Number(position));
    const isCopy = text === `{${piece}}`; // then its place says more than its number
    return Object.assign(markRead(element("tf-term", isCopy ? name : number), source), { title: name });
  });
}

function drawChain({ chain: { paths, rest }, value }, sources) {
  const row = (className, ...texts) => texts.map((text) => element(className, text));
  const rows = paths.map(([source, position, upstream, local, share]) => [
    ...row("tf-path", cellName(sources[source], position)),
    ...row("", markRead(element("tf-term", upstream), source), "×"),
    ...row("tf-local", local),
    ...row("", "=", share),
  ]);
  const last = (words, number) => [element("tf-chain-words", words), element("", number)];
  if (rest) rows.push(last(tr("{n} more paths", { n: rest[0].toLocaleString("en") }), rest[1]));
  if (rows.length > 1) rows.push(last(ptr("of the chain rule's paths", "sum"), element("tf-answer", value)));
  const heads = row("tf-chain-head", tr("Chain rule"), tr("upstream"), "×", tr("local derivative"), "", "");
  return element("tf-chain", ...heads, ...rows.flat());
}

function drawWindow({ source, label, rows, note }, sources) {
  const numbers = drawNumbers({ rows });
  for (const place of numbers.children) if (place.textContent) markRead(place, source);
  const name = element("tf-table-name", sources[source].name + label);
  return element("tf-excerpt", name, numbers, element("tf-remark", note));
}
