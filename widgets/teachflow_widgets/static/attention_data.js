// Unpacks what packing.py packed, and writes the attention view's numbers and sentences.
const [KEPT, MASKED] = [0, 1];

function unpack(layer) {
  for (const [name, value] of Object.entries(layer)) if (value.bytes) layer[name] = unpacked(value);
  layer.weights ??= (at, row) => {
    const [[top], [total]] = [layer.tops(at, row), layer.totals(at, row)];
    return layer.scores(at, row).map((score) => (top === -Infinity ? layer.blind : Math.exp(score - top) / total));
  };
}

// A function from a sample, a head and a row to that row's numbers.
function unpacked({ shape: [samples, heads, rows, length], unit, bytes }) {
  const memory = new DataView(Uint8Array.from(atob(bytes), (letter) => letter.charCodeAt(0)).buffer);
  const isHalf = memory.byteLength < 4 * samples * heads * rows * length;
  const read = (at) => (isHalf ? float16(memory.getUint16(2 * at, true)) : memory.getFloat32(4 * at, true));
  return ({ sample, head }, row) => {
    const first = (((sample % samples) * heads + (head % heads)) * rows + row) * length;
    return Array.from({ length }, (_, at) => unit * read(first + at));
  };
}

function float16(bits) {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 2 ** (exponent - 15) * (1 + fraction) : 2 ** -14 * fraction);
}

// Three digits, or more if `decimals` asks for them.
function written(number, decimals = 0) {
  const size = Math.abs(number);
  let digits = String(Number(number.toPrecision(3)));
  if (size >= 10 && decimals) digits = String(Number(number.toFixed(decimals)));
  if (size >= 1e6 || (size < 1e-4 && size > 0)) digits = number.toExponential(1).replace(/\.0|\+/g, "");
  return digits.replace("Infinity", "∞").replaceAll("-", "−");
}

// The phrase as a list of parts, in which a value may be an element.
function filled(phrase, values) {
  return phrase.split(/\{(\w+)\}/).map((part, at) => (at % 2 ? values[part] : part));
}

const bare = (word) => word.replace(/^␣(?=[^␣])/, "");
const sumOf = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
const largestAt = (numbers) => Math.max(numbers.indexOf(Math.max(...numbers)), 0);

function wordElement(word) {
  return element("tf-wordlet", ...(bare(word) === word ? [] : [element("tf-faint", "␣")]), bare(word));
}

function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}
