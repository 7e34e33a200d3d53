// Runs before MLflow's UI starts, and mends what a saved view cannot say. `ui.py` sets SERVED.
(() => {
  // The UI opens on a page about GenAI, and returns to it at each click, unless this is stored.
  localStorage["mlflow.workflowType_v1"] = '"machine_learning"';
  localStorage["mlflow.assistant.fab.autoOpenedOnFirstLoad_v1"] = "true"; // its panel hides the metrics
  if (!location.hash && SERVED.front_page) location.replace(SERVED.front_page);

  const queryOf = (address) => new URLSearchParams(address.split("#")[1]?.split("?")[1]);

  // A link of another store goes to the server, which knows where that store's UI is.
  function passOn() {
    const store = queryOf(location.href).get("store");
    if (!(store && SERVED.store) || store === SERVED.store) return;
    location.replace(`?store=${encodeURIComponent(store)}${location.hash}`);
  }
  passOn();
  addEventListener("popstate", passOn);

  // The UI applies a view only if the address has no filter or order, and then writes the view's own
  // into it. So Back, a reload and a copied address would lose the view, unless they are taken out.
  const FACETS = ["searchFilter", "orderByKey", "orderByAsc", "startTime", "lifecycleFilter", "modelVersionFilter", "datasetsFilter"];
  const viewOf = (address) => queryOf(address).get("viewStateShareKey");
  const withQuery = (address, query) => address.replace(/(#[^?]*).*/, (_, path) => `${path}?${query}`);

  function restoreView() {
    if (!viewOf(location.href)) return;
    const query = queryOf(location.href);
    for (const facet of FACETS) query.delete(facet);
    history.replaceState(history.state, "", withQuery(location.href, query));
  }
  restoreView();
  addEventListener("popstate", restoreView);

  // The menu opens every view on its table, since a view cannot say that it is a chart.
  const navigate = history.pushState.bind(history);
  history.pushState = (state, title, address) => {
    const view = viewOf(String(address));
    if (!view?.startsWith("noise-") || view === viewOf(location.href)) return navigate(state, title, address);
    navigate(state, title, `${address}&compareRunsMode=CHART`);
    // The UI goes on from the address that it asked for, so it must start again from this one.
    history.replaceState = () => {};
    location.reload();
  };

  // The UI keeps the colours of groups in the browser, and reads them once, as it starts.
  const asked = new XMLHttpRequest();
  asked.open("GET", "ajax-api/2.0/mlflow/experiments/search?max_results=1000&filter=name LIKE 'pu-bench%25'", false);
  asked.send();
  const colours = JSON.parse(localStorage.experimentRunColors ?? "{}");
  for (const tag of (JSON.parse(asked.responseText).experiments ?? []).flatMap((each) => each.tags ?? [])) {
    if (!tag.key.startsWith("mlflow.sharedViewState.") || !tag.value.includes("groupColours")) continue;
    const view = JSON.parse(JSON.parse(tag.value).state);
    Object.keys(view.groupsExpanded).forEach((group, place) => (colours[group] = view.groupColours[place]));
  }
  localStorage.experimentRunColors = JSON.stringify(colours);
})();
