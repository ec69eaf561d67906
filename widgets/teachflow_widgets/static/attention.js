// Works the attention view. A click or a key chooses a head or a weight; the pointer only previews.
function start(view, { layers, boards, guesses, phrases: say }) {
  const find = (selector) => view.querySelector(selector);
  const [root, canvas, heads, steps] = [".tf-attention", ".tf-board", ".tf-heads", ".tf-steps"].map(find);
  const [picker, temperature] = ["[name=sample]", "[name=temperature]"].map(find);
  const cue = cueScrolling(canvas);
  layers.forEach(unpack);
  for (const svg of canvas.children) svg.style.minWidth = `${0.85 * svg.getAttribute("width")}px`;
  const chosen = { sample: 0, layer: 0, head: 0, query: 0, key: null }; // null: the largest weight
  let [preview, at, painted] = [{}, {}, ""];
  const boardOf = ({ layer, sample }) => layers[layer].boards[Math.min(sample, layers[layer].samples - 1)];

  function draw() {
    at = { ...chosen, ...preview };
    const [layer, words, svg] = [layers[at.layer], boards[boardOf(at)], canvas.children[boardOf(at)]];
    at.sample = Math.min(at.sample, layer.samples - 1);
    at.query = Math.min(at.query, words.queries.length - 1);
    at.word = bare(words.queries[at.query]);
    const weights = layer.weights(at, at.query);
    at.key = Math.min(at.key ?? largestAt(weights), weights.length - 1);
    if (painted !== `${chosen.sample} ${at.layer} ${at.head}`) {
      painted = `${chosen.sample} ${at.layer} ${at.head}`;
      showOnly(canvas, svg);
      paintWeights(svg, words, layer, at);
      if (heads) markHead();
      cue();
    }
    paintQuery(svg, words, layer, at);
    svg.querySelector(".tf-heading-of-shares").textContent = filled(say.shares, { query: at.word }).join("");
    steps.replaceChildren(...arithmetic(layer, at, words, say), ...(layer.altered ? [element("tf-step-note", say.altered)] : []));
    if (temperature) drawGuess(words);
    const title = filled(say.title, at).join("");
    return narrate(view, title, story(weights, words), element("tf-whose", layer.name));
  }

  function story(weights, words) {
    const best = weights[largestAt(weights)];
    const count = weights.filter((weight) => weight === best).length;
    const phrase = Number.isNaN(sumOf(weights)) ? say.broken : best === 0 ? say.blind : count > 1 ? say.even : say.story;
    return filled(phrase, { query: at.word, key: bare(words.keys[largestAt(weights)]), count, weight: best.toFixed(2) }).join("");
  }

  function showOnly(parent, child) {
    for (const other of parent.children) other.classList.toggle("tf-hidden", other !== child);
  }

  const thumbnails = () => [...heads.children[chosen.sample].querySelectorAll("[data-head]")];
  const headOf = (thumbnail) => {
    const [layer, head] = thumbnail?.dataset.head.split(" ").map(Number) ?? [];
    return thumbnail ? { layer, head } : {};
  };

  function markHead() {
    showOnly(heads, heads.children[chosen.sample]);
    for (const thumbnail of thumbnails()) {
      thumbnail.lastChild.classList.toggle("tf-picked", thumbnail.dataset.head === `${at.layer} ${at.head}`);
    }
  }

  function drawGuess(words) {
    const sample = guesses[at.sample];
    const guess = sample?.length === words.queries.length ? sample[at.query] : null;
    find(".tf-next").style.visibility = guess ? "" : "hidden";
    if (!guess) return;
    find(".tf-next-title").textContent = filled(say.next, { query: at.word }).join("");
    find(".tf-next-words").replaceChildren(...nextWords(guess, Number(temperature.value), say));
    temperature.nextElementSibling.textContent = Number(temperature.value).toFixed(1);
  }

  const walker = walkThrough(root, 1, (query) => {
    if (query !== chosen.query) chosen.key = null;
    [chosen.query, preview] = [query, {}];
    const told = draw();
    follow();
    return told;
  });

  function choose(change) {
    Object.assign(chosen, change);
    walker.count = boards[boardOf(chosen)].queries.length;
    chosen.query = Math.min(chosen.query, walker.count - 1);
    walker.goTo(chosen.query);
  }

  function follow() {
    const [outer, inner] = [canvas, canvas.children[boardOf(at)].querySelector(".tf-ring")].map((part) => part.getBoundingClientRect());
    canvas.scrollTop += Math.max(inner.bottom + 8 - outer.bottom, 0) + Math.min(inner.top - 8 - outer.top, 0);
    canvas.scrollLeft += Math.max(inner.right + 8 - outer.right, 0) + Math.min(inner.left - 8 - outer.left, 0);
  }

  // `placeOf` says what the pointer is on, and `moved` where an arrow key leads.
  function listen(pane, placeOf, moved) {
    function look(place) {
      if (JSON.stringify(place) === JSON.stringify(preview)) return;
      preview = place;
      draw();
    }
    pane.addEventListener("pointermove", (event) => look(placeOf(event)));
    pane.addEventListener("pointerleave", () => look({}));
    pane.addEventListener("click", (event) => choose(placeOf(event)));
    pane.addEventListener("keydown", (event) => {
      const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
      if (!(way || event.key === "Escape") || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      event.stopPropagation();
      if (way) choose(moved(...way));
      else root.focus({ preventScroll: true });
    });
  }

  listen(
    canvas,
    (event) => placeOn(canvas.children[boardOf(chosen)], boards[boardOf(chosen)], event),
    (right, down) => ({ query: Math.max(at.query + down, 0), key: Math.max(at.key + right, 0) }),
  );
  if (heads) {
    listen(heads, (event) => headOf(event.target.closest("[data-head]")), (right, down) => {
      const all = thumbnails();
      const here = all.find((thumbnail) => thumbnail.querySelector(".tf-picked"));
      const left = (thumbnail) => thumbnail.transform.baseVal.getItem(0).matrix.e;
      const line = down ? all.filter((other) => left(other) === left(here)) : all;
      return headOf(line[line.indexOf(here) + right + down]);
    });
  }
  picker?.addEventListener("change", () => choose({ sample: picker.selectedIndex }));
  temperature?.addEventListener("input", draw);
  temperature?.addEventListener("keydown", (event) => /^(Arrow|Home|End)/.test(event.key) && event.stopPropagation());
  choose({ query: boards[0].queries.length - 1 });
}
