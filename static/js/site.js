// A double click must not record the same work twice.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || event.defaultPrevented) return;
  if (event.timeStamp - form.dataset.sentAt < 2000) event.preventDefault();
  else form.dataset.sentAt = event.timeStamp;
});

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-print]")) print();
  if (event.target.matches("input[readonly]")) event.target.select();
});

document.querySelector("[aria-invalid=true]")?.focus();

// A table that is wider than its frame must scroll by keyboard too.
function focusWideTables() {
  for (const frame of document.querySelectorAll(".table-frame")) {
    if (frame.scrollWidth > frame.clientWidth) frame.tabIndex = 0;
  }
}
for (const event of ["load", "resize", "htmx:afterSettle"]) addEventListener(event, focusWideTables);

// The demo's tour stays open until it is closed, as people come back to it after each stop.
const tour = document.getElementById("tour");
if (tour) {
  tour.open = sessionStorage.tour === "true";
  tour.addEventListener("toggle", () => (sessionStorage.tour = tour.open));
}
