// Draws each element that has a data-figure. Plotly is large, so it is fetched for the first one.
(() => {
  const source = document.currentScript.dataset.plotly;
  const config = {
    responsive: true,
    displaylogo: false,
    showSendToCloud: false,
    modeBarButtonsToRemove: ["select2d", "lasso2d", "autoScale2d"],
    // Dates read as on the rest of the site: 29 Nov 2026.
    locale: "en-GB",
    locales: { "en-GB": { format: { dayMonth: "%-d %b", dayMonthYear: "%-d %b %Y" } } },
  };
  let plotly;

  function loadPlotly() {
    plotly ??= new Promise((onload, onerror) => {
      document.head.append(Object.assign(document.createElement("script"), { src: source, onload, onerror }));
    });
    return plotly;
  }

  async function draw(element) {
    const figure = JSON.parse(element.dataset.figure);
    delete element.dataset.figure;
    await loadPlotly();
    await Plotly.newPlot(element, figure.data, figure.layout, { ...config, ...figure.config });
    // A point whose customdata is a path on this site is a link.
    element.on("plotly_click", ({ points }) => {
      const target = points[0].customdata;
      if (typeof target === "string" && /^\/\w/.test(target)) location.href = target.replaceAll("&amp;", "&");
    });
    element.classList.add("drawn");
    element.dispatchEvent(new CustomEvent("chart:drawn", { bubbles: true }));
  }

  const drawAll = () => document.querySelectorAll("[data-figure]").forEach(draw);
  const resizeAll = () => document.querySelectorAll(".chart.drawn").forEach((chart) => Plotly.relayout(chart, { autosize: true }));
  document.addEventListener("DOMContentLoaded", drawAll);
  document.addEventListener("htmx:afterSettle", drawAll);
  document.addEventListener("shown.bs.tab", resizeAll);
  matchMedia("print").addEventListener("change", resizeAll);
})();
