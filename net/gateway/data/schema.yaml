# Served as /schema.json. tests/e2e/test_schema.py holds it to the readers in runtime/definition.
# `properties` lists every key of an object, and `allOf` only narrows, so that an editor which
# ignores conditions still completes.
# runtime/definition/data_names.hpp turns each `x-one-of` into an `enum` of names from data files.
$schema: http://json-schema.org/draft-07/schema#
title: Reeve definition
description: An automation, model, connector, subscription, secret or variable.
type: object
properties:
  kind:
    description: What this document defines.
    enum: [automation, model, connector, subscription, secret, variable]
    default: automation
allOf:
  - if: {properties: {kind: {const: automation}}}
    then: {$ref: "#/definitions/automation"}
  - if: {required: [kind], properties: {kind: {const: model}}}
    then: {$ref: "#/definitions/model"}
  - if: {required: [kind], properties: {kind: {const: connector}}}
    then: {$ref: "#/definitions/connector"}
  - if: {required: [kind], properties: {kind: {const: subscription}}}
    then: {$ref: "#/definitions/subscription"}
  - if: {required: [kind], properties: {kind: {const: secret}}}
    then: {$ref: "#/definitions/secret"}
  - if: {required: [kind], properties: {kind: {const: variable}}}
    then: {$ref: "#/definitions/variable"}

definitions:
  # Values

  duration:
    type: string
    pattern: '^\s*(0|(\d+(\.\d+)?\s*(ms|s|m|h|d|w)\s*)+)$'
    examples: [90s, 1h30m, 7d]
  dollars: {type: number, minimum: 0, maximum: 1000000}
  text: {type: string, pattern: '\S'}
  texts:
    anyOf: [{type: string}, {type: array, items: {type: string}}]
  scalars:
    type: object
    additionalProperties: {type: [string, number, boolean]}
  object_or_template:
    anyOf: [{type: object}, {type: string, pattern: '^\s*\{\{'}]
  url: {type: string, pattern: '^\s*[Hh][Tt][Tt][Pp][Ss]?://'}
  url_with_variables:
    type: string
    pattern: '^\s*([Hh][Tt][Tt][Pp][Ss]?://|\{\{\s*vars\b)'
    examples: ["https://api.example", "{{ vars.API_URL }}/v1"]
  key:
    type: [string, number]
    pattern: '\S'
  steps: {type: array, minItems: 1, items: {$ref: "#/definitions/step"}}
  credential: {type: string, examples: ["{{ secrets.NAME }}"]}
  model_name: {type: string, pattern: "^[a-z0-9_.-]{1,64}$"}
  connector_name: {type: string, pattern: "^[a-z0-9_-]{1,64}$"}
  tool_name: {type: string, pattern: "^[A-Za-z0-9_./:-]{1,128}$"}
  method: {enum: [GET, HEAD, POST, PUT, PATCH, DELETE, OPTIONS]}
  class: {enum: [read, sandbox, write, destructive, payment]}
  encoding: {enum: [json, form, multipart]}
  sender: {type: string, x-one-of: senders}
  event:
    enum: [run.succeeded, run.failed, run.cancelled, approval.requested, approval.decided,
           check.failed, automation.goal_met, budget.exhausted, run.warned, approval.escalated,
           poll.failed]

  # Automations

  automation:
    type: object
    additionalProperties: false
    patternProperties:
      "^x-": {description: A place for YAML anchors. It is dropped on save.}
      "^(state|next_run_at|last_run|last_check|last_poll|stats)$": &added
        description: Added by GET, and ignored on save.
        readOnly: true
      <<: &ignored
        '^\$schema$': {description: "Where editors find this schema. It is dropped on save."}
        "^(id|version|created_by|created_at|updated_at|warnings|fault)$": *added
    properties:
      kind: {description: What this document defines., enum: [automation]}
      name:
        description: Unique in the workspace. Lower-case letters, digits and hyphens.
        type: string
        pattern: "^[a-z0-9-]{1,64}$"
      title: {description: "For people; by default the name.", type: string}
      description: {description: What it is for., type: string}
      run_title:
        description: Each run's title, as a template over `stimulus` and `trigger`.
        $ref: "#/definitions/text"
      enabled:
        description: False pauses it. This acts on creation and when its value changes.
        type: boolean
        default: true
      stimulus: {description: What starts a run., $ref: "#/definitions/stimulus"}
      inputs: {description: The same as `stimulus.inputs`., $ref: "#/definitions/inputs"}
      thread: {description: The same as `stimulus.thread`., $ref: "#/definitions/thread"}
      steps:
        description: What a run does, in order.
        type: array
        maxItems: 500
        items: {$ref: "#/definitions/step"}
      on_failure:
        description: Steps for when the run has failed. They see `run.error`, and it still fails.
        type: array
        maxItems: 500
        items: {$ref: "#/definitions/step"}
      prompt: {description: "In place of `steps`: the task of one agent step.", type: string}
      model:
        description: The model for `prompt`.
        $ref: "#/definitions/model_name"
        default: default
      tools:
        description: >-
          The tools for `prompt`, each as `connector`, `connector.tool`, `automation:NAME` or
          `sandbox`.
        $ref: "#/definitions/texts"
      output:
        description: The run's output, as any JSON with templates; by default the last step's.
      autonomy:
        description: For each class of action, whether it runs, waits for a person or is refused.
        $ref: "#/definitions/autonomy"
      earn_after:
        description: The same as `autonomy.earn_after`.
        type: integer
        minimum: 1
        maximum: 1000000
      guardrails:
        description: Rules that block actions, whatever a step, a model or an approver says.
        type: array
        items: {$ref: "#/definitions/guardrail"}
      budget: {description: What a run may spend., $ref: "#/definitions/budget"}
      sandbox: {description: What commands may reach., $ref: "#/definitions/sandbox"}
      concurrency:
        description: How many runs may be under way at once. A number stands for `limit`.
        anyOf: [{type: integer, minimum: 1, maximum: 100000}, {$ref: "#/definitions/concurrency"}]
      debounce:
        description: Turns a burst of deliveries into one run, with the last payload.
        $ref: "#/definitions/debounce"
      retention:
        description: How long ended runs are kept; by default for ever.
        $ref: "#/definitions/duration"
    allOf:
      - if: {required: [steps], properties: {steps: {minItems: 1}}}
        then: {properties: {prompt: {pattern: '^\s*$'}, model: false}}

  stimulus:
    type: object
    additionalProperties: false
    properties:
      type:
        description: >-
          By hand or API (`on_demand`), by the clock (`schedule`), by an HTTP delivery (`webhook`),
          at an interval or by Autopilot (`continuous`), by a connector's event (`event`), by a
          person on its page (`form`, `chat`), by a new item in a list (`poll`), or by another
          agent's call of a tool (`mcp`).
        enum: [on_demand, schedule, webhook, continuous, event, form, chat, poll, mcp]
        default: on_demand
      inputs:
        description: Checks the body of a run that is started by hand, and makes the fields of a form.
        $ref: "#/definitions/inputs"
      thread:
        description: Whether a run goes on in the thread of the one before, or of its `key`.
        $ref: "#/definitions/thread"
      access:
        description: >-
          For `form` and `chat`. Who may use the page: the workspace's members, or, if an admin
          saves it, anybody with its address.
        enum: [members, link]
        default: members
      cron:
        description: For `schedule`. Five fields, or a macro such as `@daily`.
        type: string
        examples: ["0 9 * * mon-fri", "@daily"]
      timezone:
        description: For `cron`. An IANA zone.
        type: string
        default: UTC
        examples: [Europe/Dublin]
      every:
        description: For `poll`, and for `schedule` in place of `cron`. A fixed period.
        $ref: "#/definitions/duration"
      missed:
        description: Which slots that passed during downtime are run; `all` runs at most 100.
        enum: [latest, skip, all]
        default: latest
      interval:
        description: For `continuous`. Every tick is a full run; at most `24h`.
        $ref: "#/definitions/duration"
      autopilot:
        description: For `continuous`. A model checks, and decides whether to act, ask or keep quiet.
        $ref: "#/definitions/autopilot"
      connector:
        description: For `event`. The connector whose deliveries this listens to.
        $ref: "#/definitions/connector_name"
      http:
        description: For `poll`. The request that lists the items. It sees `poll.since`.
        $ref: "#/definitions/http"
      action:
        description: For `poll`, in place of `http`. A connector's tool of the class `read`.
        $ref: "#/definitions/action"
      timeout:
        description: For `poll`. How long each request of the read may take.
        $ref: "#/definitions/duration"
      parse:
        description: For `poll`. The reply's format, or the keys of a `parse` step without `from`.
        anyOf: [{$ref: "#/definitions/parse_format"}, {type: object}]
        examples: [feed, csv]
      items:
        description: For `poll`. The path of the list in the reply's body, unless that is the list.
        $ref: "#/definitions/text"
      id:
        description: For `poll`. A template over `item` that tells it from all others, for good.
        $ref: "#/definitions/text"
        examples: ["{{ item.id }}"]
      order:
        description: For `poll`. How the list comes. Runs start oldest first.
        enum: [newest_first, oldest_first]
        default: newest_first
      backfill:
        description: For `poll`. Whether the first poll starts runs for what is already there.
        type: boolean
        default: false
      filter:
        description: A test of the payload, from its top level. Other deliveries start nothing.
        $ref: "#/definitions/text"
        examples: ['action == "opened" and pull_request.draft == false']
      events:
        description: The events to take, each by a whole dotted prefix such as `pull_request.opened`.
        $ref: "#/definitions/texts"
      sender:
        description: For `webhook`. Whose signatures are verified, with `signing_secret`.
        $ref: "#/definitions/sender"
      signing_secret:
        description: For `webhook`. The secret that the sender signs with.
        $ref: "#/definitions/credential"
      hmac: {description: "For `sender: hmac`. How it signs.", $ref: "#/definitions/hmac"}
      verify_token:
        description: "For `sender: meta`. What Meta must give when it checks the URL."
        $ref: "#/definitions/credential"
      methods:
        description: For `webhook`. The methods that its secret URL takes; only POST by default.
        anyOf:
          - {enum: &hook_methods [GET, POST, PUT, PATCH, DELETE]}
          - {type: array, minItems: 1, items: {enum: *hook_methods}}
      origins:
        description: For `webhook`. The sites whose pages may call it, or `*` for all.
        $ref: "#/definitions/texts"
        examples: [["https://shop.example"]]
      respond_within:
        description: >-
          How long a caller waits for a `respond` step, at most `5m`. By default `10s`, `2500ms` for
          Slack, and `45s` for the result of an `mcp` call.
        $ref: "#/definitions/duration"
      tools:
        description: For `mcp`. The connectors, tools and `automation:NAME` that other agents may call.
        $ref: "#/definitions/texts"
      dedupe_by:
        description: The path of an id in the payload. A second delivery with it starts nothing.
        $ref: "#/definitions/text"
      dedupe_window:
        description: How long a delivery's id is remembered. For `mcp`, a write's result, by default `24h`.
        $ref: "#/definitions/duration"
        default: 30d
      body_dedupe_window:
        description: How long a body without an id is remembered; `0s` turns that off.
        $ref: "#/definitions/duration"
        default: 24h
    allOf:
      - if: {properties: {type: {const: on_demand}}}
        then: {propertyNames: {enum: [type, inputs, thread]}}
      - if: {required: [type], properties: {type: {const: schedule}}}
        then:
          propertyNames: {enum: [type, inputs, thread, cron, every, timezone, missed]}
          oneOf: [{required: [cron]}, {required: [every]}]
      - if: {required: [type], properties: {type: {const: continuous}}}
        then:
          if: {required: [autopilot]}
          then: {propertyNames: {enum: [type, inputs, thread, autopilot]}}
          else:
            required: [interval]
            propertyNames: {enum: [type, inputs, thread, interval, missed]}
      - if: {required: [type], properties: {type: {const: webhook}}}
        then:
          propertyNames:
            enum: [type, inputs, thread, filter, events, dedupe_by, dedupe_window,
                   body_dedupe_window, sender, signing_secret, hmac, verify_token, methods, origins,
                   respond_within]
      - if: {required: [type], properties: {type: {const: form}}}
        then: {propertyNames: {enum: [type, inputs, thread, access, respond_within]}}
      - if: {required: [type], properties: {type: {const: chat}}}
        then: {propertyNames: {enum: [type, access]}}
      - if: {required: [type], properties: {type: {const: poll}}}
        then:
          required: [every, id]
          propertyNames:
            enum: [type, inputs, thread, every, http, action, timeout, parse, items, id, order,
                   backfill]
          oneOf: [{required: [http]}, {required: [action]}]
      - if: {required: [type], properties: {type: {const: mcp}}}
        then: {propertyNames: {enum: [type, inputs, thread, tools, respond_within, dedupe_window]}}
      - if: {required: [type], properties: {type: {const: event}}}
        then:
          required: [connector]
          propertyNames:
            enum: [type, inputs, thread, filter, events, dedupe_by, dedupe_window,
                   body_dedupe_window, connector]
  thread:
    anyOf:
      - {type: string, pattern: "^(new|continue|thr_[0-9a-z]+)$", examples: [new, continue]}
      - type: object
        additionalProperties: false
        required: [key]
        properties:
          key:
            description: A template over `stimulus` and `trigger`. Each key has its own thread.
            $ref: "#/definitions/text"
  hmac:
    type: object
    additionalProperties: false
    required: [header]
    properties:
      header: {description: The header that holds the signature of the body., type: string}
      algorithm: {description: The HMAC's hash., enum: [sha256, sha1, sha512], default: sha256}
      encoding: {description: How the signature is written., enum: [hex, base64], default: hex}
      prefix: {description: "What comes before it, such as `sha256=`.", type: string}
  respond:
    type: [object, "null"]
    additionalProperties: false
    properties:
      status:
        description: From 200 to 599, or a template that gives that.
        anyOf: [{type: integer, minimum: 200, maximum: 599}, {type: string}]
        default: 200
      headers:
        description: Names and values, which may be templates.
        type: object
        additionalProperties: {type: [string, number, boolean]}
      json: {description: "The body, as any JSON with templates."}
      body: {description: "The body as text, or a template that gives a file.", type: string}
    allOf:
      - not: {type: object, required: [json, body]}
  inputs: {type: object, additionalProperties: {$ref: "#/definitions/input"}}
  input:
    type: object
    additionalProperties: false
    properties:
      type:
        description: >-
          What the value must be; by default anything. `text` is a string of several lines, and a
          `date` is written as `2027-01-31`.
        enum: [string, text, email, date, number, integer, boolean, file, object, array]
      label: {description: What a form calls it; by default its name., $ref: "#/definitions/text"}
      choices:
        description: The values that it may have; for an `array`, those that it may hold.
        type: array
        minItems: 1
        maxItems: 1000
        items: {type: [string, number]}
      required: {description: Whether it must be given., type: boolean, default: false}
      description: {description: Shown in the form., type: string}
      default: {description: The value if none is given.}
  autopilot:
    type: object
    additionalProperties: false
    required: [tell_me_when]
    properties:
      tell_me_when:
        description: What to watch for, in plain words.
        $ref: "#/definitions/text"
      ask_me_before:
        description: What needs a person's yes first, in plain words.
        type: string
        maxLength: 4000
      done_when: {description: When to stop watching., type: string, maxLength: 4000}
      how_often:
        description: "`as_needed` is 15 minutes to a day, and `often` 15 to 60 minutes."
        enum: [as_needed, often, daily]
        default: as_needed
      daily_check_limit:
        description: The most checks in one UTC day.
        type: integer
        minimum: 1
        maximum: 96
        default: 24
      listen_in_chat: {description: Whether people can message it., type: boolean, default: true}
      keep_notes:
        description: Whether it keeps notes from one check to the next.
        type: boolean
        default: true
      question_lapses_after:
        description: How long a question waits for its answer.
        $ref: "#/definitions/duration"
        default: 24h
      model:
        description: The model that checks.
        $ref: "#/definitions/model_name"
        default: default
      tools:
        description: The connectors or tools that a check may read with; by default all.
        $ref: "#/definitions/texts"

  step:
    type: object
    additionalProperties: false
    required: [id]
    properties:
      id:
        description: Unique in the automation. Later steps read `steps.ID.output`.
        type: string
        pattern: "^[A-Za-z0-9_-]{1,64}$"
      if:
        description: A test without `{{ }}`, or `{{= JavaScript }}`. If false, the step is skipped.
        $ref: "#/definitions/text"
        examples: [steps.review.output.ok == true, "{{= steps.lines.output.length > 0 }}"]
      approval:
        description: Waits for a person first. A step with nothing else is a plain gate.
        anyOf: [{type: boolean}, {$ref: "#/definitions/approval"}]
      set: {description: "Any JSON with templates, which becomes the step's output."}
      code:
        description: The body of a JavaScript function, which returns the output. No templates.
        $ref: "#/definitions/text"
      http: {description: Sends a request., $ref: "#/definitions/http"}
      action: {description: Calls one tool of a connector., $ref: "#/definitions/action"}
      shell: {description: Runs a command in the sandbox., $ref: "#/definitions/shell"}
      agent: {description: Gives a model a task and tools., $ref: "#/definitions/agent"}
      wait: {description: Waits for a time or an event., $ref: "#/definitions/wait"}
      each: {description: Runs steps for every item of a list., $ref: "#/definitions/each"}
      choose:
        description: Runs the steps of the first branch whose `if` holds.
        type: array
        minItems: 1
        items: {$ref: "#/definitions/branch"}
      parallel:
        description: Runs lists of steps side by side. The output has each one's under its name.
        type: object
        minProperties: 1
        additionalProperties: {$ref: "#/definitions/steps"}
      repeat: {description: Runs steps again until a test holds., $ref: "#/definitions/repeat"}
      call: {description: Runs another automation., $ref: "#/definitions/call"}
      state:
        description: Reads or changes a value that outlives the run.
        $ref: "#/definitions/state"
      library:
        description: Reads or replaces a file of the workspace's Library.
        $ref: "#/definitions/library"
      parse:
        description: Reads a file or text as a format.
        $ref: "#/definitions/parse"
      file:
        description: Makes a file from a value.
        $ref: "#/definitions/new_file"
      respond:
        description: Answers the caller of a webhook or a form. The run goes on.
        $ref: "#/definitions/respond"
      fail: {description: Fails the run with this message., $ref: "#/definitions/text"}
      stop: {description: "Any JSON with templates. Ends the run as succeeded, with that output."}
      timeout:
        description: >-
          For each call that the step makes, for the CPU time of its `code`, `parse` or `file` (at
          most `1m`), or for the whole of a `wait` or of a step that holds steps.
        $ref: "#/definitions/duration"
      retry: {description: How a failed call is tried again., $ref: "#/definitions/retry"}
      idempotent: {description: Whether repeating this write is harmless., type: boolean}
      idempotency_key:
        description: For an `action`, or an `http` write. A template that replaces Reeve's own key.
        $ref: "#/definitions/text"
        examples: ["invoice-{{ item.id }}"]
      on_interrupt:
        description: What follows a write whose outcome is unknown. By default a person is asked.
        enum: [retry, fail, ask]
      on_error:
        description: Whether the run goes on if this step fails.
        enum: [fail, continue]
        default: fail
      sensitive:
        description: Hides its whole output from people and models. Later steps still get it.
        type: boolean
        default: false
    allOf:
      - anyOf:
          - oneOf: &kinds
              [{required: [set]}, {required: [http]}, {required: [action]}, {required: [shell]},
               {required: [library]},
               {required: [agent]}, {required: [wait]}, {required: [each]}, {required: [fail]},
               {required: [stop]}, {required: [code]}, {required: [choose]}, {required: [parallel]},
               {required: [repeat]}, {required: [call]}, {required: [state]}, {required: [parse]},
               {required: [file]}, {required: [respond]}]
          - {required: [approval], not: {anyOf: *kinds}}
      - if: {required: [idempotency_key]}
        then: {anyOf: [{required: [action]}, {required: [http]}]}
  approval:
    type: object
    additionalProperties: false
    properties:
      message: {description: "What the approver reads, with templates.", $ref: "#/definitions/text"}
      approvers:
        description: Email addresses, or roles such as `role:admin`; by default any member.
        $ref: "#/definitions/texts"
      expires_after:
        description: After this long without a decision, `on_expire` applies.
        $ref: "#/definitions/duration"
      edit:
        description: >-
          The paths that the approver may change, in the step's `with`, body or value; on an
          `each`, in an item.
        $ref: "#/definitions/texts"
        examples: [[text], ["lines[*].cents"]]
      drop:
        description: On an `each`. Whether the approver may leave items out.
        type: boolean
        default: false
      inputs:
        description: Values to ask for. Steps read `steps.ID.approval.inputs`.
        $ref: "#/definitions/inputs"
      on_reject:
        description: Whether a no cancels the run, or only skips the step.
        enum: [cancel, continue]
        default: cancel
      on_expire:
        description: Whether expiry cancels the run, or only skips the step.
        enum: [cancel, continue]
        default: cancel
      escalate: {description: Lets more people decide later., $ref: "#/definitions/escalate"}
      quorum:
        description: How many different people must approve the same action.
        type: integer
        minimum: 1
        maximum: 100
        default: 1
      exclude_starter:
        description: Whoever started the run, or else saved the version, cannot approve.
        type: boolean
        default: false
  escalate:
    type: object
    additionalProperties: false
    required: [after, to]
    properties:
      after: {description: How long the approval waits first., $ref: "#/definitions/duration"}
      to:
        description: Email addresses, or roles such as `role:admin`.
        $ref: "#/definitions/texts"
  retry:
    type: object
    additionalProperties: false
    properties:
      attempts:
        description: How many tries in all; the first counts.
        type: integer
        minimum: 1
        maximum: 1000
        default: 3
      backoff:
        description: The first pause, which then doubles.
        $ref: "#/definitions/duration"
        default: 1s
  http:
    type: object
    additionalProperties: false
    required: [url]
    properties:
      url:
        description: With templates, whose data is percent-encoded.
        $ref: "#/definitions/text"
      method:
        description: By default GET, or POST if there is a body.
        $ref: "#/definitions/method"
      headers: {description: "Names and values, with templates.", $ref: "#/definitions/scalars"}
      query:
        description: Names and values. A list repeats its name, and null is left out.
        $ref: "#/definitions/object_or_template"
      json: {description: A body of any JSON.}
      form:
        description: A URL-encoded body, nested as `a[b][0]`.
        $ref: "#/definitions/object_or_template"
      multipart:
        description: A body of fields. A file, or `{filename, content, content_type}`, is a file part.
        $ref: "#/definitions/object_or_template"
      body: {description: "A body of text, or one template that gives a file.", type: string}
      response: {description: "Makes a file of the reply's body, whatever it holds.", enum: [file]}
      accept:
        description: Error statuses that do not fail the step.
        anyOf: [&status {type: integer, minimum: 100, maximum: 599}, {type: array, items: *status}]
      class:
        description: By default `read` for GET and HEAD, `destructive` for DELETE, else `write`.
        enum: [read, write, destructive, payment]
      cost_usd: {description: Charged for each call., $ref: "#/definitions/dollars"}
      paginate: {description: Joins the items of all pages., $ref: "#/definitions/paginate"}
  paginate:
    type: object
    additionalProperties: false
    properties: &paging
      items:
        description: The path of the list in a page's body; by default the body itself.
        $ref: "#/definitions/text"
      next:
        description: "`link` for the Link header, or the path of the next page's URL or cursor."
        $ref: "#/definitions/text"
        default: link
      param: {description: The query parameter that takes the cursor., $ref: "#/definitions/text"}
      while:
        description: A test of each page's body. When it is false, that page is the last.
        $ref: "#/definitions/text"
      limit:
        description: The list ends after this many items.
        type: integer
        minimum: 1
      max_pages:
        description: If there are more, the step fails.
        type: integer
        minimum: 1
        maximum: 100000
        default: 100
  tool_paginate:
    type: object
    additionalProperties: false
    properties:
      <<: *paging
      page_size:
        description: The parameter that sets a page's size, and its largest value.
        type: object
        minProperties: 1
        maxProperties: 1
        additionalProperties: {type: integer, minimum: 1}
  action:
    type: object
    additionalProperties: false
    required: [connector, tool]
    properties:
      connector: {description: A connector's name., $ref: "#/definitions/connector_name"}
      tool: {description: One of its tools., $ref: "#/definitions/tool_name"}
      with:
        description: The tool's arguments, with templates.
        $ref: "#/definitions/object_or_template"
  shell:
    type: object
    additionalProperties: false
    required: [run]
    properties:
      run:
        description: A command for `sh -c`. It takes no templates; pass data through `env`.
        $ref: "#/definitions/text"
      env:
        description: Variables, with templates and secrets.
        $ref: "#/definitions/scalars"
      stdin: {description: "Text, a file or any JSON, with templates."}
      files:
        description: Paths in the working directory, each with the file that is put there first.
        $ref: "#/definitions/object_or_template"
        examples: [{in.pdf: "{{ stimulus.invoice }}"}]
      collect:
        description: Files, folders or patterns with `*`, which come back as `output.files`.
        anyOf: [{$ref: "#/definitions/text"}, {type: array, items: {$ref: "#/definitions/text"}}]
  library:
    type: object
    additionalProperties: false
    properties:
      get: {description: "The path to read, with templates.", $ref: "#/definitions/text"}
      put: {description: "The path to write, with templates.", $ref: "#/definitions/text"}
      from: {description: The file or the text that `put` writes.}
    oneOf: [{required: [get], not: {required: [from]}}, {required: [put, from]}]
  agent:
    type: object
    additionalProperties: false
    oneOf: [{required: [prompt]}, {required: [message]}]
    properties:
      prompt: {description: "The task, with templates.", $ref: "#/definitions/text"}
      message:
        description: In place of `prompt`, a person's request, which the agent may follow.
        $ref: "#/definitions/text"
        examples: ["{{ stimulus.text }}"]
      instructions:
        description: How to work, with templates. They are no part of a thread's history.
        $ref: "#/definitions/text"
      files:
        description: Templates that give the images, PDFs and text files that the model is shown.
        anyOf: [{$ref: "#/definitions/text"}, {type: array, items: {$ref: "#/definitions/text"}}]
      model: {description: A model's name., $ref: "#/definitions/model_name", default: default}
      tools:
        description: >-
          Each as `connector`, `connector.tool`, `automation:NAME` or `sandbox`; by default none.
        $ref: "#/definitions/texts"
      max_turns:
        description: The most answers to ask the model for.
        type: integer
        minimum: 1
        maximum: 1000
        default: 50
      output_schema:
        description: A JSON Schema that the answer must fit.
        type: [object, boolean]
  wait:
    type: object
    additionalProperties: false
    properties:
      for:
        description: A duration, or a template that gives one.
        anyOf: [{$ref: "#/definitions/duration"}, {type: string, pattern: '\{\{'}]
      until: {description: "An RFC 3339 time or a date, or a template.", $ref: "#/definitions/text"}
      event:
        description: The name in `POST /v1/runs/{id}/events/{name}`, whose body is the output.
        type: string
        pattern: "^[A-Za-z0-9_.:-]{1,128}$"
      filter: {description: A test that the event's body must pass., $ref: "#/definitions/text"}
    allOf:
      - oneOf: [{required: [for]}, {required: [until]}, {required: [event]}]
      - dependencies: {filter: [event]}
  each:
    type: object
    additionalProperties: false
    required: [items, steps]
    properties:
      items:
        description: A list, or a template that gives one.
        anyOf: [{type: array, maxItems: 10000}, {type: string, pattern: '^\s*\{\{'}]
      steps:
        description: Run for each item. They see `item` and `index`.
        $ref: "#/definitions/steps"
      concurrency:
        description: How many items at a time.
        type: integer
        minimum: 1
        maximum: 100
        default: 1
      batch:
        description: Takes this many items together, so that `item` is a list.
        type: integer
        minimum: 1
        maximum: 10000
      once_by:
        description: An item's key, as a template. One that any run has done or holds is left out.
        $ref: "#/definitions/text"
        examples: ["{{ item.id }}:{{ steps.month.output }}"]
      once_for:
        description: How long the keys of `once_by` last.
        $ref: "#/definitions/duration"
        default: 400d
    allOf:
      - dependencies: {once_for: [once_by]}
  branch:
    type: object
    additionalProperties: false
    required: [steps]
    properties:
      if:
        description: A test without `{{ }}`, or `{{= JavaScript }}`. The last branch may have none.
        $ref: "#/definitions/text"
      steps: {description: Run if this branch is taken., $ref: "#/definitions/steps"}
  repeat:
    type: object
    additionalProperties: false
    required: [steps, until]
    properties:
      steps: {description: Run in each round., $ref: "#/definitions/steps"}
      until:
        description: A test without `{{ }}`, or `{{= JavaScript }}`, made after each round.
        $ref: "#/definitions/text"
        examples: ['steps.poll.output.body.status == "done"']
      every: {description: The pause between two rounds., $ref: "#/definitions/duration"}
      max:
        description: If `until` has not held after this many rounds, the step fails.
        type: integer
        minimum: 1
        maximum: 10000
        default: 100
  call:
    type: object
    additionalProperties: false
    required: [automation]
    properties:
      automation: {description: Its name., type: string, pattern: "^[a-z0-9-]{1,64}$"}
      with: {description: "The child's stimulus, as any JSON with templates."}
      wait:
        description: If false, the output is `{run_id}`, and the child has its own budget and life.
        type: boolean
        default: true
  state:
    type: object
    additionalProperties: false
    properties:
      get: {description: The key to read., $ref: "#/definitions/key"}
      set: {description: The key whose value to replace., $ref: "#/definitions/key"}
      add: {description: The key of a number to add to., $ref: "#/definitions/key"}
      append: {description: The key of a list to extend., $ref: "#/definitions/key"}
      delete: {description: The key to remove., $ref: "#/definitions/key"}
      value: {description: "Any JSON with templates. For `add` it is 1 by default."}
      ttl:
        description: How long the key lasts. Only `set` starts that time again.
        $ref: "#/definitions/duration"
    allOf:
      - oneOf:
          [{required: [get]}, {required: [set]}, {required: [add]}, {required: [append]},
           {required: [delete]}]
      - dependencies:
          set: [value]
          append: [value]
          get: &only_a_key {maxProperties: 1}
          delete: *only_a_key

  parse:
    type: object
    additionalProperties: false
    required: [from, as]
    properties:
      from: {description: A template that gives a file or text.}
      as: {description: The format., $ref: "#/definitions/parse_format"}
      encoding:
        description: The charset of a file without a byte-order mark. By default the declared one, or UTF-8.
        type: string
        examples: [windows-1252]
      delimiter:
        description: For `csv`. One character, or `tab`. By default the one of `,;|` and tab that fits.
        type: string
      header_row:
        description: For a table. The row that names the columns, from 1; or 0 if none does.
        type: integer
        minimum: 0
        maximum: 1048576
      first_row:
        description: For a table. The first row of data, if other rows come between it and the header.
        type: integer
        minimum: 0
        maximum: 1048576
      footer_rows:
        description: For a table. How many rows of totals or notes at its end to leave out.
        type: integer
        minimum: 0
        maximum: 1048576
      sheet:
        description: For `xlsx`. A sheet's name, or its number from 1. It may be a template.
        type: [string, integer]
      bad_cells:
        description: For `xlsx`. Whether errors, uncalculated formulas and rounded numbers fail the step.
        enum: [fail, keep]
        default: fail
      merged_cells:
        description: For `xlsx`. Whether a cell that spans rows gives its value to each, or to the first.
        enum: [fill, first]
      lists:
        description: For `xml`. Names of elements that give a list even if there is only one.
        type: [string, array]
        items: {type: string}
      select:
        description: For `html`. Under each name, what to take from the page.
        $ref: "#/definitions/selection"
      scanned_pages:
        description: For `pdf`. Whether a page that is a picture fails the step.
        enum: [fail, skip]
        default: fail
  parse_format: {enum: [csv, xlsx, json, ndjson, xml, feed, html, pdf, base64, text]}
  selection:
    type: object
    minProperties: 1
    additionalProperties:
      anyOf:
        - {description: "A CSS selector, which gives the text of each match.", type: string}
        - $ref: "#/definitions/selection_rule"
  selection_rule:
    type: object
    additionalProperties: false
    properties:
      css: {description: A CSS selector. By default the element of the outer `select`., type: string}
      attribute: {description: Gives this attribute instead of the text., type: string}
      one: {description: "Gives the only match, or null, instead of a list.", type: boolean}
      select:
        description: Gives an object for each match, with what these rules find in it.
        type: object
  new_file:
    type: object
    additionalProperties: false
    required: [filename, from, as]
    properties:
      filename: {description: The file's name., $ref: "#/definitions/text"}
      from: {description: "Any JSON with templates: rows, Markdown, text, base64 or a data URL."}
      as: {description: The format., enum: [csv, xlsx, json, html, text, base64]}
      content_type:
        description: By default that of the format, the data URL or the name.
        $ref: "#/definitions/text"
      columns:
        description: For a table. The keys to write, in order. By default all.
        type: [array, string]
        items: {type: string}
      sheet: {description: For `xlsx`. The sheet's name., $ref: "#/definitions/text"}
      delimiter: {description: "For `csv`. One character, or `tab`.", type: string, default: ","}
      decimal:
        description: For `csv`. The mark before a number's fraction. It is needed if `delimiter` is `;`.
        enum: [".", ","]
      bom:
        description: For `csv`. Begins with a byte-order mark, by which Excel knows UTF-8.
        type: boolean
        default: false

  autonomy:
    type: object
    additionalProperties: false
    properties:
      read: {description: Requests that change nothing., enum: &levels [auto, ask, deny]}
      sandbox: {description: Commands in the sandbox., enum: *levels}
      write:
        description: Requests that change something. `earn` asks until it has been trusted.
        enum: [auto, earn, ask, deny]
      destructive: {description: Deleting and the like., enum: *levels, default: ask}
      payment: {description: Moving money., enum: *levels, default: ask}
      earn_after:
        description: "How many approvals in a row end the asking, with `write: earn`."
        type: integer
        minimum: 1
        maximum: 1000000
        default: 10
  guardrail:
    type: object
    additionalProperties: false
    required: [rule]
    properties:
      rule:
        description: In plain words. Without `match`, a model holds each action against it.
        $ref: "#/definitions/text"
      scope: {description: "What it covers; by default everything.", $ref: "#/definitions/scope"}
      match:
        description: >-
          A test over `connector`, `tool`, `class` and `args` that blocks the action, or `true` to
          block the whole scope.
        anyOf: [{$ref: "#/definitions/text"}, {const: true}]
        examples: ['class == "destructive"']
  scope:
    type: object
    additionalProperties: false
    minProperties: 1
    maxProperties: 1
    properties:
      category: {description: Every connector of this category., $ref: "#/definitions/text"}
      connector: {description: One connector., $ref: "#/definitions/connector_name"}
      tool: {description: "One tool, as `connector.tool`.", type: string, pattern: '.\..'}
  budget:
    type: object
    additionalProperties: false
    properties:
      cost_usd: {description: The most for one run., $ref: "#/definitions/dollars", default: 5}
      wall_clock:
        description: The longest that a run may take, waits and downtime included.
        $ref: "#/definitions/duration"
        default: 24h
      execution:
        description: The longest that a run may work in `agent` and `shell` steps.
        $ref: "#/definitions/duration"
        default: 30m
      count_approval_time:
        description: Whether the wall clock runs while a person's decision is awaited.
        type: boolean
        default: false
      daily_usd:
        description: The most for all of its runs and checks in one UTC day; by default 100.
        anyOf: [{$ref: "#/definitions/dollars"}, {enum: [none]}]
  sandbox:
    type: object
    additionalProperties: false
    properties:
      network:
        description: Hosts such as `example.com`, `*.example.com` or `*`; by default none.
        $ref: "#/definitions/texts"
      library:
        description: Mounts the workspace's files at `/library`.
        enum: [none, read_only, read_write]
        default: none
      repo: {description: A repository to clone., $ref: "#/definitions/repo"}
  repo:
    type: object
    additionalProperties: false
    required: [connector, name]
    properties:
      connector: {description: A GitHub connector., $ref: "#/definitions/connector_name"}
      name: {description: "`owner/repository`, or a template.", $ref: "#/definitions/text"}
      ref: {description: "What to check out, or a template.", $ref: "#/definitions/text"}
  concurrency:
    type: object
    additionalProperties: false
    properties:
      limit:
        description: The most started, unfinished runs; suspended ones count.
        type: integer
        minimum: 1
        maximum: 100000
        default: 1
      key:
        description: A template. The limit then holds for each of its values.
        $ref: "#/definitions/text"
      on_limit:
        description: What becomes of one run more.
        enum: [queue, skip, cancel_previous]
        default: queue
  debounce:
    type: object
    additionalProperties: false
    required: [for]
    properties:
      for: {description: The quiet that ends a burst., $ref: "#/definitions/duration"}
      key:
        description: A template. Each of its values has bursts of its own.
        $ref: "#/definitions/text"
      collect:
        description: Gives the run every payload of its burst, as `trigger.burst`.
        type: boolean
        default: false

  # Models

  model:
    type: object
    additionalProperties: false
    patternProperties: *ignored
    required: [base_url, model, price]
    properties:
      kind: {description: What this document defines., enum: [model]}
      name:
        description: Steps use the one named `default` unless they name another.
        $ref: "#/definitions/model_name"
      api:
        description: The API that its server speaks.
        enum: [openai_chat, openai_responses, anthropic]
        default: openai_chat
      base_url:
        description: Without the last part of the path, such as `/chat/completions`.
        $ref: "#/definitions/url_with_variables"
      model: {description: The name that its server knows it by., $ref: "#/definitions/text"}
      api_key: {description: The provider's key., $ref: "#/definitions/credential"}
      price: {description: Dollars for a million tokens., $ref: "#/definitions/price"}
      max_output_tokens: {description: The longest answer., type: integer, minimum: 1}
      context_tokens: {description: The size of its window., type: integer, minimum: 1}
  price:
    type: object
    additionalProperties: false
    required: [input, output]
    properties:
      input: {description: Tokens sent., $ref: "#/definitions/dollars"}
      output: {description: Tokens written., $ref: "#/definitions/dollars"}
      cached_input:
        description: Tokens read from the provider's cache; by default as `input`.
        $ref: "#/definitions/dollars"
      cache_write:
        description: Tokens written to that cache; by default as `input`.
        $ref: "#/definitions/dollars"
      above:
        description: The prices of a whole call whose prompt has more than `tokens` tokens.
        $ref: "#/definitions/price_above"
  price_above:
    type: object
    additionalProperties: false
    required: [tokens, input, output]
    properties:
      tokens: {description: The longest prompt at the usual prices., type: integer, minimum: 1}
      input: {description: Tokens sent., $ref: "#/definitions/dollars"}
      output: {description: Tokens written., $ref: "#/definitions/dollars"}
      cached_input: {description: Tokens read from the cache., $ref: "#/definitions/dollars"}
      cache_write: {description: Tokens written to the cache., $ref: "#/definitions/dollars"}

  # Connectors

  connector:
    type: object
    additionalProperties: false
    patternProperties: {<<: *ignored, "^events_url$": *added}
    properties:
      kind: {description: What this document defines., enum: [connector]}
      name: {description: Unique in the workspace., $ref: "#/definitions/connector_name"}
      type:
        description: Your own HTTP tools, an MCP server, or a ready-made set of tools.
        type: string
        x-one-of: connector_types
        default: http
      description: {description: What it is for., type: string}
      category: {description: A word that guardrails can name., $ref: "#/definitions/text"}
      base_url:
        description: Each tool's path is added to this.
        $ref: "#/definitions/url_with_variables"
      git_url:
        description: For `github`. Where repositories are cloned from.
        $ref: "#/definitions/url_with_variables"
      token: {description: Sent as a bearer token., $ref: "#/definitions/credential"}
      headers:
        description: Sent with every request. They may name secrets.
        $ref: "#/definitions/scalars"
      encoding:
        description: How tools' bodies are sent.
        $ref: "#/definitions/encoding"
        default: json
      fail_if:
        description: A test of a reply's body that turns a 200 into a failure.
        $ref: "#/definitions/text"
      in_doubt_if:
        description: A test of a reply's body. If it holds, a write is in doubt and a read is retried.
        $ref: "#/definitions/text"
      mrkdwn:
        description: The arguments that hold Slack's markup, in which a step's data is escaped.
        $ref: "#/definitions/texts"
      tools:
        description: Its HTTP tools. One with the name of a ready-made tool replaces that.
        type: array
        items: {$ref: "#/definitions/tool"}
      command:
        description: For `mcp`. The program and its arguments. Only the operator may save one.
        type: array
        minItems: 1
        items: {type: string}
      env:
        description: For `command`. Variables, which may name secrets.
        $ref: "#/definitions/scalars"
      url:
        description: For `mcp`, in place of `command`.
        $ref: "#/definitions/url_with_variables"
      classes:
        description: For `mcp`. The class of tools by name, with `*` for any text; others are `write`.
        type: object
        additionalProperties: {$ref: "#/definitions/class"}
      trust_annotations:
        description: For `mcp`. Whether a tool's own hint can make it a `read`.
        type: boolean
        default: false
      unconfined:
        description: For `command`. Lets it see the server's own files and processes.
        type: boolean
        default: false
      used_by:
        description: The only automations that may call it, on versions that an admin saved.
        $ref: "#/definitions/texts"
      signing_secret:
        description: Gives the connector an `events_url`, whose deliveries are verified with this.
        $ref: "#/definitions/credential"
      sender: {description: Whose signatures its events carry., $ref: "#/definitions/sender"}
      hmac: {description: "For `sender: hmac`. How it signs.", $ref: "#/definitions/hmac"}
      verify_token:
        description: "For `sender: meta`. What Meta must give when it checks the URL."
        $ref: "#/definitions/credential"
    allOf:
      - if: {required: [type], properties: {type: {const: mcp}}}
        then:
          properties:
            {base_url: false, encoding: false, fail_if: false, in_doubt_if: false,
             mrkdwn: false, tools: false}
          if: {required: [command]}
          then: {properties: {url: false, token: false, headers: false}}
          else: {required: [url], properties: {env: false, unconfined: false}}
        else:
          properties:
            {command: false, env: false, url: false, classes: false, trust_annotations: false,
             unconfined: false}
      - if: {properties: {type: {const: http}}}
        then: {required: [base_url]}
      - if: {required: [type], properties: {type: {x-one-of: git_hosts}}}
        else: {properties: {git_url: false}}
  tool:
    type: object
    additionalProperties: false
    required: [name]
    properties:
      name: {description: Unique in the connector., $ref: "#/definitions/tool_name"}
      description: {description: What an agent is told of it., type: string}
      method: {description: The request's method., $ref: "#/definitions/method"}
      path:
        description: Added to `base_url`, with arguments in single braces as in `/orders/{id}`.
        type: string
        pattern: "^/"
      graphql:
        description: A query, whose variables are the tool's arguments.
        $ref: "#/definitions/text"
      encoding:
        description: How its body is sent; by default as the connector says.
        $ref: "#/definitions/encoding"
      class:
        description: By default `read` for GET and HEAD, `destructive` for DELETE, else `write`.
        $ref: "#/definitions/class"
      idempotent: {description: Whether repeating it is harmless., type: boolean, default: false}
      cost_usd: {description: Charged for each call., $ref: "#/definitions/dollars"}
      input_schema: {description: A JSON Schema of its arguments., type: object}
      paginate: {description: Joins the items of all pages., $ref: "#/definitions/tool_paginate"}
      fail_if:
        description: A test of a reply's body that turns a 200 into a failure.
        $ref: "#/definitions/text"
      in_doubt_if:
        description: A test of a reply's body. If it holds, a write is in doubt and a read is retried.
        $ref: "#/definitions/text"
      mrkdwn:
        description: The arguments that hold Slack's markup, in which a step's data is escaped.
        $ref: "#/definitions/texts"
    allOf:
      - if: {required: [graphql]}
        then: {properties: {method: {const: POST}, encoding: false, paginate: false}}
        else: {required: [method, path]}

  # Subscriptions, secrets and variables

  subscription:
    type: object
    additionalProperties: false
    patternProperties: *ignored
    properties:
      kind: {description: What this document defines., enum: [subscription]}
      name: {description: Unique in the workspace., type: string, pattern: "^[a-z0-9_-]{1,64}$"}
      events:
        description: The events to send; by default all.
        anyOf: [{$ref: "#/definitions/event"}, {type: array, items: {$ref: "#/definitions/event"}}]
      automations:
        description: Whose events to send; by default everyone's.
        $ref: "#/definitions/texts"
      url: {description: Where events are posted., $ref: "#/definitions/url"}
      signing_secret:
        description: For `url`. Events are signed with it, by Standard Webhooks.
        $ref: "#/definitions/credential"
      connector:
        description: A Slack connector, in place of `url`.
        $ref: "#/definitions/connector_name"
      channel: {description: For `connector`. The Slack channel., $ref: "#/definitions/text"}
    allOf:
      - if: {required: [connector]}
        then: {required: [channel], properties: {url: false, signing_secret: false}}
        else: {required: [url, signing_secret], properties: {channel: false}}
  secret:
    type: object
    additionalProperties: false
    patternProperties: *ignored
    properties:
      kind: {description: What this document defines., enum: [secret]}
      name:
        description: As in `{{ secrets.NAME }}`.
        type: string
        pattern: "^[A-Za-z0-9_-]{1,64}$"
      value:
        description: Never shown again. Without it, the stored value stays.
        $ref: "#/definitions/text"
      shared:
        description: Whether automations that no admin saved may use it.
        type: boolean
        default: false
  variable:
    type: object
    additionalProperties: false
    patternProperties: *ignored
    required: [value]
    properties:
      kind: {description: What this document defines., enum: [variable]}
      name: {description: "As in `{{ vars.NAME }}`.", type: string, pattern: "^[A-Za-z0-9_]{1,64}$"}
      value: {description: "Any JSON of up to 64 KB, without templates. Every member can read it."}
      description: {description: What it is for., type: string}
