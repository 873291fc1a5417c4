// The pages are rendered by the server. This sends their forms to the API and keeps a job fresh.
const byId = (id) => document.getElementById(id);

async function post(path, body) {
  const headers = typeof body === "string" ? { "Content-Type": "application/json" } : {};
  const reply = await fetch(path, { method: "POST", headers, body });
  const answer = await reply.json();
  if (!reply.ok) throw new Error(answer.detail);
  return answer;
}

function show(error) {
  byId("error").textContent = error.message;
  byId("error").hidden = false;
  byId("error").scrollIntoView({ block: "nearest" });
}

function startsJob(form, submit) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = form.querySelector("button");
    button.disabled = true;
    try {
      location.href = `/jobs/${(await submit(form.elements)).id}`;
    } catch (error) {
      show(error);
    }
    button.disabled = false;
  });
}

if (byId("example")) {
  const { choice, request } = byId("example").elements;
  const chosen = () => choice.selectedOptions[0].dataset;
  choice.addEventListener("change", () => (request.value = chosen().text));
  request.value = chosen().text;
  startsJob(byId("example"), () => post(`/v1/jobs/${chosen().kind}`, request.value));
  startsJob(byId("upload"), async ({ file, problem, header, parameters, time_limit }) => {
    const query = new URLSearchParams({ problem: problem.value, filename: file.files[0].name });
    if (header.value) query.set("header", header.value);
    for (const [name, value] of new URLSearchParams(parameters.value.trim())) query.set(name, value);
    const instance = await post(`/v1/instances?${query}`, file.files[0]);
    const solve = { instance: instance.id, time_limit: Number(time_limit.value) };
    return post("/v1/jobs/solve", JSON.stringify(solve));
  });
}

function applyMetric(job, metric) {
  if (!metric) return;
  job.querySelector("#metric").value = metric;
  const url = new URL(job.querySelector("#plot").getAttribute("src"), location);
  url.searchParams.set("metric", metric);
  job.querySelector("#plot").src = url;
}

async function refresh() {
  const html = await (await fetch(location.href)).text();
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("job");
  if (!fresh) return;
  applyMetric(fresh, byId("metric")?.value);
  // Load the new plot before it is shown, so that the page does not flicker.
  await document.adoptNode(fresh).querySelector("#plot")?.decode().catch(() => {});
  byId("job").replaceWith(fresh);
}

async function follow(api) {
  let isStale = false;
  const events = new EventSource(`${api}/events`);
  events.onmessage = () => (isStale = true);
  while ("open" in byId("job").dataset) {
    await new Promise((resume) => setTimeout(resume, 500));
    if (isStale) {
      isStale = false;
      await refresh().catch(() => (isStale = true));
    }
  }
  events.close();
}

if (byId("job")) {
  const { api } = byId("job").dataset;
  document.addEventListener("click", ({ target }) => {
    if (target.id === "cancel") post(`${api}/cancel`).catch(show);
  });
  document.addEventListener("change", ({ target }) => applyMetric(byId("job"), target.value));
  if ("open" in byId("job").dataset) follow(api);
}
