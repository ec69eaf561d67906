// Writes out the arithmetic of one weight, a line for each step, and the likeliest next words.
const TERMS = 3; // of a long sum

function arithmetic(layer, at, words, say) {
  const { query, key } = at;
  const weights = layer.weights(at, query);
  const weight = answer(written(weights[key]));
  const line = (name, picture, ...parts) => [element("tf-step-name", ...name), picture, element("tf-step-sum", ...parts)];
  if (!layer.scores) {
    const total = sumOf(weights);
    const remark = filled(say.unexplained, { total: written(total) }).join("");
    const advice = Math.abs(total - 1) > 0.01 ? ` ${say.axis}` : "";
    return line([say.weight], bars(weights, key, weights), weight, " ", prose(remark + advice));
  }
  const [scores, fates] = [layer.scores(at, query), layer.fates(at, query)];
  const open = scores.map((score, other) => (fates[other] === MASKED ? null : score));
  const score = answer(written(scores[key], 2));
  const last = line([say.softmax], bars(weights, key, weights), ...softmaxSum(layer, at, open, say), weight);
  if (!layer.dots) {
    const phrase = fates[key] === MASKED ? say.masked : say.unknown;
    return [...line([say.score], bars(open, key, open), prose(...filled(phrase, { score }))), ...last];
  }

  // The page's dot products have three good digits. A score that was kept gives its own exactly.
  const dots = layer.dots(at, query).map((dot, other) => (fates[other] === KEPT && scores[other] / layer.scale) || dot);
  const scaled = dots.map((dot) => dot * layer.scale);
  const [dot, afterScale] = [dots, scaled].map((row) => written(row[key], fates[key] === KEPT ? 2 : 0));
  const range = [...dots, ...scaled, ...open];
  const [q, k] = layer.queries ? [layer.queries(at, query), layer.keys(at, key)] : [];
  const vector = (name, word, numbers) =>
    line([name, wordElement(word)], strip(numbers, [...q, ...k]), ...listed(numbers, say));
  const divisor = 1 / layer.scale;
  const isRoot = Math.abs(divisor ** 2 / layer.width - 1) < 1e-3;
  const by = isRoot ? `/ √${layer.width}` : divisor > 1 ? `/ ${written(divisor)}` : `· ${factor(layer.scale)}`;
  const scaling = layer.scale === 1 ? [prose(say.unscaled)] : [`${dot} ${by} = `, answer(afterScale)];
  const phrase = [say.kept, say.masked, say.changed][fates[key]];
  return [
    ...(q ? [...vector(say.query, words.queries[query], q), ...vector(say.key, words.keys[key], k)] : []),
    ...line([say.dot], bars(dots, key, range), q ? `${dotSum(q, k, dots[key], say)} = ` : "", answer(dot)),
    ...line([say.scale], bars(scaled, key, range), ...scaling),
    ...line([say.mask], bars(open, key, range), prose(...filled(phrase, { score, change: written(scores[key] - scaled[key]) }))),
    ...last,
  ];
}

const answer = (digits) => element("tf-step-answer", digits);
const prose = (...parts) => element("tf-step-prose", ...parts);
const factor = (number) => (number < 0 ? `(${written(number)})` : written(number));

function listed(numbers, say) {
  const first = numbers.slice(0, numbers.length > 6 ? 4 : 6).map((number) => written(number));
  if (first.length === numbers.length) return [`[${first.join(", ")}]`];
  return [`[${first.join(", ")}, …] `, prose(...filled(say.numbers, { count: numbers.length }))];
}

// All the terms if they are few, or else the first of `ranked` and the total of the rest.
function series(terms, ranked, most, total, count, say) {
  const chosen = count > most + 1 ? ranked.slice(0, most) : terms;
  const texts = terms.filter((term) => chosen.includes(term)).map((term) => term.text);
  const more = filled(say.more, { count: count - chosen.length }).join("");
  const rest = total - sumOf(chosen.map((term) => term.value));
  if (count > chosen.length) texts.push(`[${more}: ${written(Math.abs(rest) < 1e-6 * total ? 0 : rest)}]`);
  return texts.join(" + ");
}

// It writes the first terms, whose factors can be seen in the lines above.
function dotSum(q, k, total, say) {
  const terms = q.map((x, at) => ({ value: x * k[at], text: `${factor(x)} · ${factor(k[at])}` }));
  return series(terms, terms, q.length > TERMS + 1 ? TERMS - 1 : TERMS, total, q.length, say);
}

// Scores far from 0 are moved first, which changes no weight and keeps exp readable.
function softmaxSum(layer, at, open, say) {
  const [[top], [total]] = [layer.tops(at, at.query), layer.totals(at, at.query)];
  if (top === -Infinity) return [prose(say.nowhere), " "];
  const shift = Math.abs(top) > 9 ? top : 0;
  const term = (score) => ({ value: Math.exp(score - shift), text: `exp(${written(score - shift, 2)})` });
  const terms = open.filter((score) => score !== null).map(term);
  const whole = total * Math.exp(top - shift);
  const own = term(layer.scores(at, at.query)[at.key]);
  const largest = [...terms].sort((a, b) => b.value - a.value);
  const below = series(terms, largest, TERMS - 1, whole, terms.length + layer.unseen(at, at.query)[0], say);
  return [
    shift ? prose(...filled(say.shifted, { top: written(top, 2) }), " ") : "",
    fraction(own.text, below), " = ", fraction(written(own.value), written(whole)), " = ",
  ];
}

const fraction = (above, below) => element("tf-fraction", element("", above), element("", below));

// A bar for each key, on an axis that takes in 0 and all of `range`. A masked key has a dot.
function bars(numbers, key, range) {
  const finite = range.filter(Number.isFinite);
  const [low, high] = [Math.min(0, ...finite), Math.max(0, ...finite)];
  const [y, pitch] = [(number) => 1 + (20 * (high - number)) / (high - low || 1), Math.min(128 / numbers.length, 20)];
  const parts = numbers.map((number, at) => {
    const style = at === key ? "tf-solid" : "tf-solid tf-other-bar";
    if (!Number.isFinite(number)) return shape("path", { d: `M${(at + 0.4) * pitch},${y(0)}h0`, class: "tf-masked" });
    const height = Math.max(Math.abs(y(number) - y(0)), 1);
    return shape("rect", { x: at * pitch, y: Math.min(y(number), y(0) - 0.5), width: 0.8 * pitch, height, class: style });
  });
  return shape("svg", { viewBox: "0 0 128 22", class: "tf-forward", "aria-hidden": true }, ...parts);
}

// A vector's numbers, blue below zero and orange above.
function strip(numbers, range) {
  const [limit, pitch] = [Math.max(...range.map(Math.abs)) || 1, Math.min(128 / numbers.length, 20)];
  const box = (x, width, more) => shape("rect", { x, y: 4, width, height: 14, ...more });
  const parts = numbers.map((number, at) =>
    box(at * pitch, pitch, { fill: number < 0 ? "#3b6fd4" : "#e28c14", opacity: Math.sqrt(Math.abs(number) / limit) || 0 }));
  const frame = box(0, pitch * numbers.length, { class: "tf-grid" });
  return shape("svg", { viewBox: "0 0 128 22", "aria-hidden": true }, ...parts, frame);
}

// At temperature 0 the likeliest word is certain, as in greedy generation.
function nextWords({ words, logits, totals, said }, temperature, say) {
  const total = totals[Math.round(10 * temperature) - 1];
  const chances = logits.map((logit, at) => (temperature ? Math.exp(logit / temperature) / total : Number(at === 0)));
  function row(name, chance, style = "") {
    const digits = chance < 0.0005 ? 0 : (100 * chance).toFixed(chance < 0.0995 ? 1 : 0);
    const bar = element("tf-chance-bar");
    bar.style.backgroundSize = `${100 * chance}%`;
    return element(`tf-next-word ${style}`, name, bar, element("tf-chance", `${digits}%`));
  }
  const rows = words.map((word, at) => row(wordElement(word), chances[at], at === said ? "tf-said" : ""));
  if (said !== null) rows[said].title = say.said;
  return [...rows, row(element("", say.others), Math.max(1 - sumOf(chances), 0), "tf-rest")];
}
