// A long flight is drawn thinned. After each zoom, fetch the part in view in full detail, with its scales.
document.addEventListener("chart:drawn", ({ target: chart }) => {
  const url = new URL(chart.closest("[data-zoom]").dataset.zoom + location.search, location);
  let request;

  chart.on("plotly_relayout", async (change) => {
    if (!Object.keys(change).some((key) => key.startsWith("xaxis"))) return;
    const [start, end] = chart.layout.xaxis.range;
    url.searchParams.set("start", start * 60);
    url.searchParams.set("end", end * 60);
    const mine = (request = fetch(url).then((response) => response.json()));
    const { lines, scales, marks } = await mine;
    if (mine !== request) return;
    lines.forEach((points, index) => Object.assign(chart.data[index], points));
    marks.forEach((bar, index) => Object.assign(chart.data.at(index - marks.length), bar));
    scales.forEach((range, index) => Object.assign(chart.layout[`yaxis${index ? index + 1 : ""}`], { range }));
    Plotly.redraw(chart);
  });

  document.getElementById("whole-flight").addEventListener("click", ({ target }) => {
    Plotly.relayout(chart, { "xaxis.range": [0, target.dataset.seconds / 60] });
  });
});
