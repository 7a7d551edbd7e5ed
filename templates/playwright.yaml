# yaml-language-server: $schema=../schemas/template.json
apiVersion: toolgrant/v1
kind: Template
metadata:
  name: playwright
  description: A browser, on a Playwright MCP server that you run in isolation.
spec:
  # The server sends no progress. It may start a browser, and then take 60 s to navigate.
  limits: { silenceTime: 90s, callTime: 90s }
  # Left out on purpose: browser_run_code_unsafe, browser_evaluate, browser_file_upload and browser_drop.
  tools:
    browser_navigate: { mustRule: [url] }
    browser_tabs: { mustRule: [url] }
    # These claim to be read-only, but write a file on the server when given a name for it.
    browser_console_messages: &noFile
      arguments:
        filename: { absent: true }
    browser_find: *noFile
    browser_network_request: *noFile
    browser_network_requests: *noFile
    browser_snapshot: *noFile
    browser_take_screenshot: { <<: *noFile, accept: [image] }
    browser_click: {}
    browser_close: {}
    browser_drag: {}
    browser_emulate_media: {}
    browser_fill_form: {}
    browser_handle_dialog: {}
    browser_hover: {}
    browser_navigate_back: {}
    browser_press_key: {}
    browser_resize: {}
    browser_select_option: {}
    browser_type: {}
    browser_wait_for: {}
