// The tools of each shipped template's server: its real catalog if one is published, and otherwise a fixture.
import { realCatalogs } from "../support/catalogs.ts";

/** Tools from the names of their text arguments; `!` marks a required one. */
function fixture(argumentsByTool) {
  return Object.entries(argumentsByTool).map(([name, listed]) => {
    const properties = Object.fromEntries(listed.match(/\w+/g).map((one) => [one, { type: "string" }]));
    return { name, inputSchema: { type: "object", properties, required: listed.match(/\w+(?=!)/g) ?? [] } };
  });
}

const PERIOD = "startRfc3339 endRfc3339";

/** Each ends with the tools that must never be reviewed. */
const FIXTURES = {
  // As a project's URL lists them: without find_projects and the slug arguments.
  sentry: fixture({
    get_sentry_resource: "url resourceType resourceId",
    search_events: "dataset query fields sort environment period regionUrl",
    search_issues: "query sort period regionUrl",
    analyze_issue_with_seer: "issueId",
    update_issue: "issueId",
    execute_sentry_tool: "name!",
  }),
  grafana: fixture({
    query_prometheus: "datasourceUid! expr! startTime endTime! queryType projectName",
    list_prometheus_label_names: `datasourceUid! matches ${PERIOD} projectName`,
    list_prometheus_label_values: `datasourceUid! labelName! matches ${PERIOD} projectName`,
    list_prometheus_metric_metadata: "datasourceUid! metric projectName",
    list_prometheus_metric_names: `datasourceUid! regex ${PERIOD} projectName`,
    query_loki_logs: `datasourceUid! logql! ${PERIOD} direction queryType format`,
    query_loki_stats: `datasourceUid! logql! ${PERIOD}`,
    list_loki_label_names: `datasourceUid! ${PERIOD}`,
    list_loki_label_values: `datasourceUid! labelName! ${PERIOD}`,
    get_dashboard_by_uid: "uid!",
    get_dashboard_panel_queries: "uid! variables",
    get_dashboard_property: "uid! jsonPath!",
    get_dashboard_summary: "uid!",
    grafana_api_request: "endpoint!",
  }),
  figma: fixture({
    get_code_connect_map: "fileKey! nodeId!",
    get_design_context: "fileKey! nodeId! clientLanguages clientFrameworks",
    get_figjam: "fileKey! nodeId!",
    get_metadata: "fileKey! nodeId",
    get_screenshot: "fileKey! nodeId!",
    get_variable_defs: "fileKey! nodeId!",
    use_figma: "fileKey! code!",
  }),
};

export const REAL = Object.fromEntries(realCatalogs().map(({ name, tools }) => [name, tools]));
export const CATALOGS = { ...REAL, github: REAL["github-wire@2026-08-18"], ...FIXTURES };
