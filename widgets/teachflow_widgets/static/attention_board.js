// Fills in a picture that board.py has laid out: a head's weights, and one query's ribbons.
const shade = (weight) => 0.04 + 0.96 * (Number.isNaN(weight) ? 1 : Math.max(weight, 0)) ** 0.6;

function paintWeights(svg, { side, queries, numbered }, layer, at) {
  const parts = [];
  let dots = "";
  queries.forEach((_, row) => {
    const fates = layer.fates(at, row);
    layer.weights(at, row).forEach((weight, column) => {
      const [x, y, opacity] = [column * side, row * side, shade(weight)];
      if (fates[column] === MASKED) {
        dots += `M${x + side / 2},${y + side / 2}h0`;
        return;
      }
      const style = Number.isNaN(weight) ? "tf-solid tf-alarm" : "tf-solid";
      parts.push(shape("rect", { x: x + 0.5, y: y + 0.5, width: side - 1, height: side - 1, class: style, opacity }));
      if (!numbered) return;
      const ink = opacity > 0.7 ? "tf-label tf-on-solid" : "tf-label";
      parts.push(shape("text", { x: x + side / 2, y: y + side / 2 + 3.5, class: ink, "text-anchor": "middle" }, weight.toFixed(2)));
    });
  });
  svg.querySelector(".tf-squares").replaceChildren(...parts, shape("path", { d: dots, class: "tf-masked" }));
}

function paintQuery(svg, { side, right, keysAt }, layer, at) {
  const [weights, fates] = [layer.weights(at, at.query), layer.fates(at, at.query)];
  const [full, middle] = [Math.min(side - 1, 22), (right + keysAt) / 2];
  const shares = svg.querySelector(".tf-shares").children;
  const ribbons = [];
  let top = (at.query + 0.5) * side - full / 2;
  weights.forEach((weight, key) => {
    const thickness = full * weight || 0;
    const [y, end] = [top + thickness / 2, (key + 0.5) * side];
    top += thickness;
    if (weight >= 0.005) {
      const d = `M${right},${y}C${middle},${y} ${middle},${end} ${keysAt},${end}`;
      const style = key === at.key ? "tf-ribbon tf-pointed" : "tf-ribbon";
      ribbons.push(shape("path", { d, class: style, "stroke-width": Math.max(thickness, 0.5) }));
    }
    shares[key].firstChild.setAttribute("opacity", shade(weight) / 2);
    shares[key].lastChild.textContent = fates[key] === MASKED ? "" : weight.toFixed(2);
    shares[key].classList.toggle("tf-unseen", fates[key] === MASKED);
  });
  svg.querySelector(".tf-ribbons").replaceChildren(...ribbons);
  for (const [list, place] of [["queries", at.query], ["keys", at.key], ["shares", at.key]]) {
    for (const [other, word] of [...svg.querySelector(`.tf-${list}`).children].entries()) {
      word.classList.toggle("tf-pointed", other === place);
    }
  }
  for (const mark of svg.querySelectorAll(".tf-chosen-row, .tf-ring")) mark.setAttribute("y", at.query * side);
  svg.querySelector(".tf-ring").setAttribute("x", at.key * side);
}

// What the pointer is on: a cell, a query's word or a key's word.
function placeOn(svg, { side, right, keysAt, queries, keys }, { clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.firstChild.getScreenCTM().inverse());
  const [row, column] = [Math.floor(y / side), Math.floor(x / side)];
  if (x >= keysAt) return row in keys ? { key: row } : {};
  if (x >= right) return {};
  if (y < 0) return column in keys ? { key: column } : {};
  return row in queries ? { query: row, key: x < 0 ? null : column } : {};
}
