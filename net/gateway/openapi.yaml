openapi: 3.1.0
info:
  title: Reeve
  version: 0.2.0
  description: >-
    Automations, their triggers, watchers, runs and threads, and the approvals that they wait for;
    the models, connectors and files that they use; the events that they send; and the people who
    are in charge. Clients must tolerate new fields and new enum values.
    A value that is absent is null.
tags:
  - {name: admin, description: "Experimental, and only for the server's operator."}
security:
  - apiKey: []
  - session: []

paths:
  /:
    get:
      operationId: getRoot
      summary: Say where the API is
      description: >-
        A request that accepts `text/html` gets the web app, here and at every path outside the API.
      tags: [server]
      security: []
      responses:
        "200":
          description: Pointers to the API.
          content:
            application/json: {schema: {type: object}}
            text/html: {schema: {type: string}}
  /healthz:
    get:
      operationId: getHealth
      summary: Check that the process is alive and not stalled
      tags: [server]
      security: []
      responses:
        "200": {$ref: "#/components/responses/Health"}
        default: {$ref: "#/components/responses/Problem"}
  /readyz:
    get:
      operationId: getReadiness
      summary: Check that the server takes requests
      tags: [server]
      security: []
      responses:
        "200": {$ref: "#/components/responses/Health"}
        default: {$ref: "#/components/responses/Problem"}
  /openapi.json:
    get:
      operationId: getOpenApi
      summary: Get this document
      tags: [server]
      security: []
      responses:
        "200":
          description: This document.
          content: {application/json: {schema: {type: object, required: [openapi, paths]}}}
  /schema.json:
    get:
      operationId: getDefinitionSchema
      summary: Get the JSON Schema of definitions, of every kind
      tags: [server]
      security: []
      responses:
        "200":
          description: A JSON Schema of draft 7.
          content: {application/json: {schema: {type: object, required: [$schema, definitions]}}}
  /metrics:
    get:
      operationId: getMetrics
      summary: Get this node's metrics, for Prometheus
      description: Takes a key of the operator's workspace, of any role.
      tags: [server]
      security:
        - apiKey: []
      responses:
        "200":
          description: The text format, version 0.0.4.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /mcp:
    post:
      operationId: postMcp
      summary: Send one message to the MCP server
      description: Streamable HTTP, without sessions. Its tools have the rights of the key.
      tags: [server]
      security:
        - apiKey: []
      requestBody:
        required: true
        content:
          application/json: {schema: {type: object, required: [jsonrpc]}}
      responses:
        "200":
          description: A JSON-RPC response.
          content: {application/json: {schema: {type: object, required: [jsonrpc, id]}}}
        "202": {description: The message was a notification.}
        default:
          description: A problem, or a JSON-RPC error.
          content:
            application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}
            application/json: {schema: {type: object, required: [jsonrpc, error]}}
  /mcp/{name}:
    post:
      operationId: postServedMcp
      summary: Send one message to the MCP server of an automation of type `mcp`
      description: Streamable HTTP, without sessions. Each call of a tool is a run.
      tags: [webhooks]
      security:
        - webhookToken: []
      parameters:
        - $ref: "#/components/parameters/name"
      requestBody:
        required: true
        content:
          application/json: {schema: {type: object, required: [jsonrpc]}}
      responses:
        "200":
          description: A JSON-RPC response.
          content: {application/json: {schema: {type: object, required: [jsonrpc, id]}}}
        "202": {description: The message was a notification.}
        default:
          description: A problem, or a JSON-RPC error.
          content:
            application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}
            application/json: {schema: {type: object, required: [jsonrpc, error]}}
  /assets/{path}:
    get:
      operationId: getAsset
      summary: Get a script, style sheet, font or image of the web app
      tags: [server]
      security: []
      parameters:
        - {name: path, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The file, which never changes.
          content:
            text/javascript: {schema: {type: string}}
            text/css: {schema: {type: string}}
            "*/*": {}
        default: {$ref: "#/components/responses/Problem"}

  /v1/session:
    post:
      operationId: signIn
      summary: Sign in, with an API key or the code of a sign-in link
      description: Sets the session cookie. A code works once, and a foreign `Origin` is 403.
      tags: [people]
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              oneOf: [{required: [key]}, {required: [code]}]
              properties:
                key: {type: string}
                code: {type: string, description: "What follows the `#` of a sign-in link."}
      responses:
        "200": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getSession
      summary: Say who is signed in, and renew their cookie
      tags: [people]
      parameters:
        - name: optional
          in: query
          description: Answer 204 in place of 401.
          schema: {type: boolean, default: false}
      responses:
        "200": {$ref: "#/components/responses/Session"}
        "204": {description: Nobody is signed in.}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: signOut
      summary: Sign out
      tags: [people]
      responses:
        "204": {description: "The cookie no longer works, nor does any copy of it."}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sign-in-links:
    post:
      operationId: createSignInLink
      summary: Make a link that signs the caller in, once
      tags: [people]
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                expires_after:
                  {$ref: "#/components/schemas/Duration", default: 15m, description: At most 1d.}
      responses:
        "201":
          description: The link.
          content:
            application/json:
              schema:
                type: object
                required: [url, expires_at]
                properties:
                  url: {type: string}
                  expires_at: {$ref: "#/components/schemas/Time"}
        default: {$ref: "#/components/responses/Problem"}

  /hooks:
    post:
      operationId: deliverWithToken
      summary: Deliver a webhook with its token
      description: >-
        The reply is the same for a new, duplicate or filtered delivery, a paused automation and an
        unknown token. A missing header or a bad signature is 401.
      tags: [webhooks]
      security:
        - webhookToken: []
      requestBody: {$ref: "#/components/requestBodies/Payload"}
      responses:
        "200": {$ref: "#/components/responses/Delivered"}
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Reply"}
  /hooks/{secret}:
    parameters:
      - {name: secret, in: path, required: true, schema: {type: string}}
    post:
      operationId: deliverToUrl
      summary: Deliver a webhook to its secret URL, or an event to a connector's `events_url`
      description: >-
        A connector's event goes to every automation that listens. An unknown URL is 404, and a bad
        signature is 401.
      tags: [webhooks]
      security: []
      requestBody: {$ref: "#/components/requestBodies/Payload"}
      responses:
        "200": {$ref: "#/components/responses/Delivered"}
        default: {$ref: "#/components/responses/Reply"}
    get:
      operationId: deliverByGet
      summary: Deliver a webhook whose `methods` have GET
      tags: [webhooks]
      security: []
      responses:
        "200": {$ref: "#/components/responses/Delivered"}
        default: {$ref: "#/components/responses/Reply"}
    put:
      operationId: deliverByPut
      summary: Deliver a webhook whose `methods` have PUT
      tags: [webhooks]
      security: []
      requestBody: {$ref: "#/components/requestBodies/Payload"}
      responses:
        "200": {$ref: "#/components/responses/Delivered"}
        default: {$ref: "#/components/responses/Reply"}
    patch:
      operationId: deliverByPatch
      summary: Deliver a webhook whose `methods` have PATCH
      tags: [webhooks]
      security: []
      requestBody: {$ref: "#/components/requestBodies/Payload"}
      responses:
        "200": {$ref: "#/components/responses/Delivered"}
        default: {$ref: "#/components/responses/Reply"}
    delete:
      operationId: deliverByDelete
      summary: Deliver a webhook whose `methods` have DELETE
      tags: [webhooks]
      security: []
      responses:
        "200": {$ref: "#/components/responses/Delivered"}
        default: {$ref: "#/components/responses/Reply"}
    options:
      operationId: preflightWebhook
      summary: Answer a browser's preflight, for the sites in `origins`
      tags: [webhooks]
      security: []
      responses:
        "204": {description: The methods and headers that the page may send. Nothing has started.}
        default: {$ref: "#/components/responses/Problem"}

  /forms/{secret}:
    get:
      operationId: getForm
      summary: Show a form
      description: Unless its `access` is `link`, it takes the session or the key of a member.
      tags: [pages]
      security: []
      parameters:
        - {name: secret, in: path, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Page"}
    post:
      operationId: sendForm
      summary: Send a form
      description: >-
        A misfit is 422, and shows the form again. If the automation has a `respond` step, the
        response is that step's.
      tags: [pages]
      security: []
      parameters:
        - {name: secret, in: path, required: true, schema: {type: string}}
      requestBody: {$ref: "#/components/requestBodies/PageFields"}
      responses:
        "303": {description: It has been received.}
        default: {$ref: "#/components/responses/Page"}
  /chats/{secret}:
    get:
      operationId: getChatPage
      summary: Show a visitor's conversation
      description: A cookie tells visitors apart. Unless `access` is `link`, they are members.
      tags: [pages]
      security: []
      parameters:
        - {name: secret, in: path, required: true, schema: {type: string}}
        - {name: from, in: query, schema: {type: string}, description: A message to begin with.}
        - {name: before, in: query, schema: {type: string}, description: A message to end before.}
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Page"}
    post:
      operationId: sendChatMessage
      summary: Send a message, as the fields `text` and `files`
      tags: [pages]
      security: []
      parameters:
        - {name: secret, in: path, required: true, schema: {type: string}}
      requestBody: {$ref: "#/components/requestBodies/PageFields"}
      responses:
        "303": {description: It has been received.}
        default: {$ref: "#/components/responses/Page"}
  /chats/{secret}/files/{message}/{id}:
    get:
      operationId: getChatFile
      summary: Download a file that the visitor's conversation shows
      tags: [pages]
      security: []
      parameters:
        - {name: secret, in: path, required: true, schema: {type: string}}
        - {name: message, in: path, required: true, schema: {type: string}}
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The file, as an attachment.
          content: {application/octet-stream: {schema: {}}}
        default: {$ref: "#/components/responses/Page"}

  /v1/automations:
    get:
      operationId: listAutomations
      summary: List automations, without their steps, prompt and output
      tags: [automations]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of automations.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Automation"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}:
    parameters:
      - $ref: "#/components/parameters/name"
    put:
      operationId: putAutomation
      summary: Create or change an automation
      description: >-
        403 if a member puts `payment` or `destructive` below `ask`, or changes more than the titles,
        description and `enabled` of a version that needs admin rights. A client that sends a YAML
        file as JSON may add `x-code-lines`, such as `{"steps[0].code": 12}`: the line of that file
        on which each `code` begins, for errors to name.
      tags: [automations]
      parameters:
        - $ref: "#/components/parameters/dryRun"
        - $ref: "#/components/parameters/draft"
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/ifNoneMatch"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/AutomationDefinition"}}
          application/yaml: {schema: {$ref: "#/components/schemas/AutomationDefinition"}}
      responses:
        "200": {$ref: "#/components/responses/Automation"}
        "201": {$ref: "#/components/responses/Automation"}
        "202": {$ref: "#/components/responses/UnfinishedDraft"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getAutomation
      summary: Get an automation
      tags: [automations]
      responses:
        "200": {$ref: "#/components/responses/Automation"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteAutomation
      summary: Delete an automation with its runs, and cancel the unfinished ones
      tags: [automations]
      parameters:
        - $ref: "#/components/parameters/ifMatch"
      responses:
        "204": {description: It is gone.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/pause:
    post:
      operationId: pauseAutomation
      summary: Stop an automation from starting runs by itself
      tags: [automations]
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200": {$ref: "#/components/responses/Automation"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/resume:
    post:
      operationId: resumeAutomation
      summary: Let an automation that is paused or has met its goal start runs again
      tags: [automations]
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200": {$ref: "#/components/responses/Automation"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/versions:
    get:
      operationId: listVersions
      summary: List an automation's versions
      tags: [automations]
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of versions.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Version"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/versions/{number}/restore:
    post:
      operationId: restoreVersion
      summary: Save an earlier version again, with the inline credentials that it had
      description: The automation stays active or paused. It is 403 wherever a PUT would be.
      tags: [automations]
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: number, in: path, required: true, schema: {type: integer, minimum: 1}}
        - $ref: "#/components/parameters/dryRun"
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200": {$ref: "#/components/responses/Automation"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/trust:
    get:
      operationId: getTrust
      summary: Get each class's autonomy level and its record of decisions
      tags: [automations]
      parameters:
        - $ref: "#/components/parameters/name"
      responses:
        "200":
          description: One entry for each class of action.
          content: {application/json: {schema: {$ref: "#/components/schemas/Trust"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/state:
    get:
      operationId: listState
      summary: List what an automation's `state` steps keep
      tags: [automations]
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of keys with their values, in no useful order.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/StateEntry"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/state/{key}:
    parameters:
      - $ref: "#/components/parameters/name"
      - {name: key, in: path, required: true, description: May hold slashes., schema: {type: string}}
    get:
      operationId: getState
      summary: Get one key of an automation's state
      tags: [automations]
      responses:
        "200": {$ref: "#/components/responses/StateEntry"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putState
      summary: Set one key of an automation's state
      description: 403 for a member if the automation relies on admin rights.
      tags: [automations]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [value]
              additionalProperties: false
              properties:
                value: {description: Any JSON of up to 1 MB.}
                ttl: {$ref: "#/components/schemas/Duration", description: For ever by default.}
      responses:
        "200": {$ref: "#/components/responses/StateEntry"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteState
      summary: Delete one key of an automation's state
      description: 403 for a member if the automation relies on admin rights.
      tags: [automations]
      responses:
        "204": {description: It is gone.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/once-keys:
    get:
      operationId: listOnceKeys
      summary: List the keys that an automation's `once_by` has taken
      tags: [automations]
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: step, in: query, description: The id of an `each` step., schema: {type: string}}
        - {name: status, in: query, schema: {$ref: "#/components/schemas/OnceStatus"}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of keys, in no useful order.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/OnceKey"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/once-keys/{step}/{key}:
    delete:
      operationId: freeOnceKey
      summary: Free a key, so that the next run does its item again
      description: 409 while a run that has not ended holds it.
      tags: [automations]
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: step, in: path, required: true, schema: {type: string}}
        - name: key
          in: path
          required: true
          description: The key, which may hold slashes, or its `id`.
          schema: {type: string}
      responses:
        "204": {description: It is free.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/webhook:
    get:
      operationId: getWebhook
      summary: Get a webhook's token and secret URL
      description: 409 if the stimulus is not a webhook.
      tags: [webhooks]
      parameters:
        - $ref: "#/components/parameters/name"
      responses:
        "200": {$ref: "#/components/responses/Webhook"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/webhook/rotate:
    post:
      operationId: rotateWebhook
      summary: Replace a webhook's token and secret URL
      description: The old ones stop working at once. 409 if the stimulus is not a webhook.
      tags: [webhooks]
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200": {$ref: "#/components/responses/Webhook"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/page:
    get:
      operationId: getPageAddress
      summary: Get the address of a form or a chat
      description: 409 if the stimulus is neither.
      tags: [pages]
      parameters:
        - $ref: "#/components/parameters/name"
      responses:
        "200": {$ref: "#/components/responses/PageAddress"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/page/rotate:
    post:
      operationId: rotatePageAddress
      summary: Replace the address of a form or a chat
      description: The old one stops working at once. 409 if the stimulus is neither.
      tags: [pages]
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200": {$ref: "#/components/responses/PageAddress"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/deliveries:
    get:
      operationId: listDeliveries
      summary: List the deliveries and ticks of the last seven days
      tags: [deliveries]
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: outcome, in: query, schema: {$ref: "#/components/schemas/Outcome"}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of deliveries.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/DeliverySummary"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/runs:
    post:
      operationId: startRun
      summary: Start a run, with the body as its stimulus
      description: >-
        422 if the body does not fit `inputs`. 409 if the concurrency limit is reached and
        `on_limit` is `skip`.
      tags: [runs]
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/asDryRun"
        - $ref: "#/components/parameters/idempotencyKey"
        - $ref: "#/components/parameters/outputs"
        - $ref: "#/components/parameters/previewBytes"
      requestBody: {$ref: "#/components/requestBodies/Payload"}
      responses:
        "200": {$ref: "#/components/responses/Run"}
        "202": {$ref: "#/components/responses/UnfinishedRun"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/automations/{name}/poll:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: getPolling
      summary: Show what the last poll found
      description: 409 if the automation does not poll.
      tags: [automations]
      responses:
        "200":
          description: Where its polling stands.
          content: {application/json: {schema: {$ref: "#/components/schemas/Polling"}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: pollNow
      summary: Poll now
      description: >-
        Also while the automation is paused. If a poll is under way, this one follows it. 409 if
        the automation does not poll.
      tags: [automations]
      parameters:
        - name: wait
          in: query
          description: Hold the reply until each new item has its run, for at most this long.
          schema: {$ref: "#/components/schemas/Duration"}
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200":
          description: The poll has ended.
          content: {application/json: {schema: {$ref: "#/components/schemas/Polling"}}}
        "202":
          description: It has not ended yet.
          content: {application/json: {schema: {$ref: "#/components/schemas/Polling"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/checks:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: listChecks
      summary: List a watcher's checks that acted, asked or failed
      tags: [watchers]
      parameters:
        - name: quiet
          in: query
          description: Also the quiet ones, which are kept for seven days, and the one under way.
          schema: {type: boolean, default: false}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of checks.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Check"}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: checkNow
      summary: Check now
      description: >-
        409 if the automation has no watcher, or a check or a question is open. It counts toward
        `daily_check_limit`, and is 429 past that.
      tags: [watchers]
      parameters:
        - name: wait
          in: query
          description: Hold the reply until the check has an outcome, for at most this long.
          schema: {$ref: "#/components/schemas/Duration"}
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200":
          description: The check, with its outcome.
          content: {application/json: {schema: {$ref: "#/components/schemas/Check"}}}
        "202":
          description: The check, which is still `running`.
          content: {application/json: {schema: {$ref: "#/components/schemas/Check"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/notes:
    get:
      operationId: listNotes
      summary: List a watcher's notes
      tags: [watchers]
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of notes.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Note"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/notes/{id}:
    delete:
      operationId: deleteNote
      summary: Delete a note
      tags: [watchers]
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/id"
      responses:
        "204": {description: It is gone.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}/messages:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: listWatcherMessages
      summary: List the messages to a watcher, with its replies
      tags: [watchers]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of messages.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/WatcherMessage"}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: messageWatcher
      summary: Ask a watcher, which looks at once and may start a run
      description: >-
        It is outside the daily limit. 409 if the automation has no watcher, or `listen_in_chat` is
        off.
      tags: [watchers]
      parameters:
        - $ref: "#/components/parameters/waitForReply"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody: {$ref: "#/components/requestBodies/Message"}
      responses:
        "200": {$ref: "#/components/responses/WatcherReply"}
        "202":
          description: It is still looking; the list of messages will have the reply.
          content: {application/json: {schema: {$ref: "#/components/schemas/WatcherMessage"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/chat:
    post:
      operationId: chat
      summary: Ask the watcher whose name or title the text begins with
      description: A leading `@reeve` is dropped. 404 unless exactly one watcher fits.
      tags: [watchers]
      parameters:
        - $ref: "#/components/parameters/waitForReply"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody: {$ref: "#/components/requestBodies/Message"}
      responses:
        "200": {$ref: "#/components/responses/WatcherReply"}
        "202":
          description: It is still looking; the list of messages will have the reply.
          content: {application/json: {schema: {$ref: "#/components/schemas/WatcherMessage"}}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/threads:
    get:
      operationId: listThreads
      summary: List your own threads and the shared ones
      tags: [threads]
      parameters:
        - name: automations
          in: query
          description: Also those that automations made.
          schema: {type: boolean, default: false}
        - name: archived
          in: query
          description: Also archived ones.
          schema: {type: boolean, default: false}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of threads.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Thread"}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: startThread
      summary: Start a thread, with a first message if there is a `text`
      tags: [threads]
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json: {schema: {$ref: "#/components/schemas/ThreadSettings"}}
      responses:
        "201":
          description: The thread.
          content: {application/json: {schema: {$ref: "#/components/schemas/NewThread"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/threads/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getThread
      summary: Get a thread
      description: Another member's private thread is 404, also for an admin.
      tags: [threads]
      responses:
        "200": {$ref: "#/components/responses/Thread"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: changeThread
      summary: Rename, share or archive a thread
      description: >-
        Changing `shared` takes the thread's creator or an admin, and is 409 if an automation made
        it.
      tags: [threads]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/ThreadFields"}}
      responses:
        "200": {$ref: "#/components/responses/Thread"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteThread
      summary: Delete a thread with its replies
      description: It takes the thread's creator or an admin. 409 if an automation made it.
      tags: [threads]
      responses:
        "204": {description: It is gone.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/threads/{id}/messages:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: listThreadMessages
      summary: List a thread's messages
      tags: [threads]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of messages.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/ThreadMessage"}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: messageThread
      summary: Send a message, which starts a run whose output is the reply
      description: A thread has one run at a time. 429 if 100 already wait for it.
      tags: [threads]
      parameters:
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/idempotencyKey"
        - $ref: "#/components/parameters/outputs"
        - $ref: "#/components/parameters/previewBytes"
      requestBody: {$ref: "#/components/requestBodies/Message"}
      responses:
        "200": {$ref: "#/components/responses/Run"}
        "202": {$ref: "#/components/responses/UnfinishedRun"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/deliveries/{id}:
    get:
      operationId: getDelivery
      summary: Get a delivery, with its payload and headers if they were kept
      tags: [deliveries]
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/outputs"
        - $ref: "#/components/parameters/previewBytes"
      responses:
        "200":
          description: The delivery.
          content: {application/json: {schema: {$ref: "#/components/schemas/Delivery"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/deliveries/{id}/payload:
    get:
      operationId: getDeliveryPayload
      summary: Get a delivery's whole payload
      tags: [deliveries]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: The payload, or null if it was not kept.
          content: {application/json: {schema: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/deliveries/{id}/replay:
    post:
      operationId: replayDelivery
      summary: Start a run from a delivery, past the filter, de-duplication, debounce and a pause
      description: 409 if the body was not kept, or was refused for its signature or its form.
      tags: [deliveries]
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/asDryRun"
        - $ref: "#/components/parameters/idempotencyKey"
        - $ref: "#/components/parameters/outputs"
        - $ref: "#/components/parameters/previewBytes"
      responses:
        "200": {$ref: "#/components/responses/Run"}
        "202": {$ref: "#/components/responses/UnfinishedRun"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/runs:
    get:
      operationId: listRuns
      summary: List runs, without their large fields
      tags: [runs]
      parameters:
        - $ref: "#/components/parameters/automation"
        - {name: status, in: query, schema: {$ref: "#/components/schemas/RunStatus"}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of runs.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/RunSummary"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/cancel:
    post:
      operationId: cancelRuns
      summary: Cancel an automation's unfinished runs, or those of one status
      tags: [runs]
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody: {$ref: "#/components/requestBodies/RunSelection"}
      responses:
        "200": {$ref: "#/components/responses/Count"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/retry:
    post:
      operationId: retryRuns
      summary: Retry an automation's failed runs, or those of one status
      description: Runs that were already retried are left out.
      tags: [runs]
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody: {$ref: "#/components/requestBodies/RunSelection"}
      responses:
        "200": {$ref: "#/components/responses/Count"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}:
    get:
      operationId: getRun
      summary: Get a run, or wait for it
      description: >-
        Without `wait` the status is 200 whether or not the run has ended. A check's id gives its
        conversation as a run, here and for the transcript, the stream and cancelling.
      tags: [runs]
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/outputs"
        - $ref: "#/components/parameters/previewBytes"
      responses:
        "200": {$ref: "#/components/responses/Run"}
        "202": {$ref: "#/components/responses/UnfinishedRun"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}/output:
    get:
      operationId: getRunOutput
      summary: Get a run's whole output
      tags: [runs]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: The `value` of the run's `output`, or null if it has none. 409 unless the run has succeeded.
          content: {application/json: {schema: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}/stimulus:
    get:
      operationId: getRunStimulus
      summary: Get a run's whole stimulus
      tags: [runs]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: The stimulus.
          content: {application/json: {schema: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}/steps/{address}/output:
    get:
      operationId: getStepOutput
      summary: Get the whole output of a step or a tool call
      tags: [runs]
      parameters:
        - $ref: "#/components/parameters/id"
        - name: address
          in: path
          required: true
          description: As in the transcript's `step`.
          schema: {type: string, examples: [fetch, "loop[3].send", "review[0]"]}
      responses:
        "200":
          description: The output. A step that has not begun is 404, and one that has no output because it has not succeeded is 409.
          content: {application/json: {schema: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}/transcript:
    get:
      operationId: getTranscript
      summary: List what happened in a run, oldest first
      tags: [runs]
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/outputs"
        - $ref: "#/components/parameters/previewBytes"
      responses:
        "200":
          description: A page of entries.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/TranscriptEntry"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}/stream:
    get:
      operationId: streamTranscript
      summary: Follow a run's transcript as server-sent events
      tags: [runs]
      parameters:
        - $ref: "#/components/parameters/id"
        - name: Last-Event-ID
          in: header
          description: Resume after this `seq`.
          schema: {type: integer}
        - $ref: "#/components/parameters/outputs"
        - $ref: "#/components/parameters/previewBytes"
      responses:
        "200":
          description: >-
            One event for each entry. `id` is its `seq`, `event` its `type`, and `data` the entry as
            JSON. Between them, `text` events without an `id` carry a `LiveText`, a piece of
            what a model is writing; the whole follows as an `answer`. The stream closes after
            `run_finished`, and when its key is revoked.
          content: {text/event-stream: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}/cancel:
    post:
      operationId: cancelRun
      summary: Cancel a run
      description: 200 if it is `cancelled`, 202 if it is `pending_cancel`, 409 if it had ended.
      tags: [runs]
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
        - $ref: "#/components/parameters/outputs"
        - $ref: "#/components/parameters/previewBytes"
      responses:
        "200": {$ref: "#/components/responses/Run"}
        "202": {$ref: "#/components/responses/UnfinishedRun"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}/retry:
    post:
      operationId: retryRun
      summary: Start a new run on the current version, reusing finished steps
      description: >-
        409 if the run has not ended, if it succeeded and there is no `from_step`, if a finished
        write would be repeated without `repeat_writes`, and for a check or a reply in a thread.
      tags: [runs]
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/asDryRun"
        - $ref: "#/components/parameters/idempotencyKey"
        - $ref: "#/components/parameters/outputs"
        - $ref: "#/components/parameters/previewBytes"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                from_step: {type: string, description: Run this step and all later ones again.}
                repeat_writes:
                  description: Allows a second retry, and repeats writes that were or may have been made.
                  type: boolean
                  default: false
      responses:
        "200": {$ref: "#/components/responses/Run"}
        "202": {$ref: "#/components/responses/UnfinishedRun"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}/events/{name}:
    post:
      operationId: sendEvent
      summary: Feed a run's wait step
      description: >-
        An event that comes early is kept. 409 if the run has ended, and 422 if no step waits for an
        event of this name.
      tags: [runs]
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody: {$ref: "#/components/requestBodies/Payload"}
      responses:
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/approvals:
    get:
      operationId: listApprovals
      summary: List approvals
      tags: [approvals]
      parameters:
        - {name: status, in: query, schema: {$ref: "#/components/schemas/ApprovalStatus"}}
        - $ref: "#/components/parameters/automation"
        - {name: run, in: query, description: A run's or a check's id., schema: {type: string}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of approvals.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Approval"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/approvals/{id}:
    get:
      operationId: getApproval
      summary: Get an approval
      tags: [approvals]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Approval"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/approvals/{id}/approve:
    post:
      operationId: approve
      summary: Approve, and let the run go on; to a question, say yes
      description: >-
        The approval stays `pending` until its `quorum` is reached. 409 if it is no longer pending,
        its `revision` is another, or the caller has approved it already. 403 if the caller is not
        an approver, or is `excluded`. 422 if an edit, a drop or an input does not fit; nothing is
        then changed.
      tags: [approvals]
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                comment: {type: string}
                skip: {type: boolean, description: Go on without repeating a write in doubt.}
                edits:
                  type: object
                  description: >-
                    New values by their paths, which `edit` must allow. An item's path begins with
                    its index, as in `[3].cents`. A value keeps its type.
                  additionalProperties: true
                drop:
                  type: array
                  description: The items of an `each` to leave out, counted from 0 as they are shown.
                  items: {type: integer, minimum: 0}
                inputs:
                  type: object
                  description: Values for `asks_for`. Those that are left out stay as they were given.
                  additionalProperties: true
                revision:
                  type: integer
                  minimum: 0
                  description: The one that was read. Without it, a yes is to whatever is there now.
      responses:
        "200": {$ref: "#/components/responses/Approval"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/approvals/{id}/reject:
    post:
      operationId: reject
      summary: Reject a step or a tool call; to a question, say no
      description: >-
        Rejecting a step cancels the run, unless `on_reject` is `continue`. 409 if it is no longer
        pending, and 403 if the caller is not an approver.
      tags: [approvals]
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                comment: {type: string}
                stop: {type: boolean, description: Cancel the run for a tool call too.}
      responses:
        "200": {$ref: "#/components/responses/Approval"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/models:
    get:
      operationId: listModels
      summary: List models
      tags: [models]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of models.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Model"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/models/{name}:
    parameters:
      - $ref: "#/components/parameters/name"
    put:
      operationId: putModel
      summary: Create or change a model
      tags: [models]
      parameters:
        - $ref: "#/components/parameters/dryRun"
        - $ref: "#/components/parameters/draft"
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/ifNoneMatch"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/ModelDefinition"}}
          application/yaml: {schema: {$ref: "#/components/schemas/ModelDefinition"}}
      responses:
        "200": {$ref: "#/components/responses/Model"}
        "201": {$ref: "#/components/responses/Model"}
        "202": {$ref: "#/components/responses/UnfinishedDraft"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getModel
      summary: Get a model
      tags: [models]
      responses:
        "200": {$ref: "#/components/responses/Model"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteModel
      summary: Delete a model
      tags: [models]
      parameters:
        - $ref: "#/components/parameters/ifMatch"
      responses:
        "204": {description: It is gone.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/connectors:
    get:
      operationId: listConnectors
      summary: List connectors
      tags: [connectors]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of connectors.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Connector"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/connectors/{name}:
    parameters:
      - $ref: "#/components/parameters/name"
    put:
      operationId: putConnector
      summary: Create or change a connector
      description: 403 if it has a `command` and the caller is not the operator.
      tags: [connectors]
      parameters:
        - $ref: "#/components/parameters/dryRun"
        - $ref: "#/components/parameters/draft"
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/ifNoneMatch"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/ConnectorDefinition"}}
          application/yaml: {schema: {$ref: "#/components/schemas/ConnectorDefinition"}}
      responses:
        "200": {$ref: "#/components/responses/Connector"}
        "201": {$ref: "#/components/responses/Connector"}
        "202": {$ref: "#/components/responses/UnfinishedDraft"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getConnector
      summary: Get a connector
      tags: [connectors]
      responses:
        "200": {$ref: "#/components/responses/Connector"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteConnector
      summary: Delete a connector
      tags: [connectors]
      parameters:
        - $ref: "#/components/parameters/ifMatch"
      responses:
        "204": {description: It is gone.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/connectors/{name}/tools:
    get:
      operationId: listTools
      summary: List a connector's tools with their classes
      description: >-
        An MCP server is asked. 409 if it lacks a secret, and 502 if it does not answer.
      tags: [connectors]
      parameters:
        - $ref: "#/components/parameters/name"
      responses:
        "200":
          description: Every tool, with warnings if an MCP server's list is incomplete.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {items: {$ref: "#/components/schemas/Tool"}}
                  warnings: {$ref: "#/components/schemas/Findings"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/connectors/{name}/deliveries:
    get:
      operationId: listSentReplies
      summary: List the replies to Slack mentions and clicks of the last seven days
      tags: [connectors]
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of replies.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Dispatch"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/subscriptions:
    get:
      operationId: listSubscriptions
      summary: List subscriptions
      tags: [subscriptions]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of subscriptions.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Subscription"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/subscriptions/{name}:
    parameters:
      - $ref: "#/components/parameters/name"
    put:
      operationId: putSubscription
      summary: Create or change a subscription
      tags: [subscriptions]
      parameters:
        - $ref: "#/components/parameters/dryRun"
        - $ref: "#/components/parameters/draft"
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/ifNoneMatch"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/SubscriptionDefinition"}}
          application/yaml: {schema: {$ref: "#/components/schemas/SubscriptionDefinition"}}
      responses:
        "200": {$ref: "#/components/responses/Subscription"}
        "201": {$ref: "#/components/responses/Subscription"}
        "202": {$ref: "#/components/responses/UnfinishedDraft"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getSubscription
      summary: Get a subscription
      tags: [subscriptions]
      responses:
        "200": {$ref: "#/components/responses/Subscription"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteSubscription
      summary: Delete a subscription
      tags: [subscriptions]
      parameters:
        - $ref: "#/components/parameters/ifMatch"
      responses:
        "204": {description: It is gone.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/subscriptions/{name}/deliveries:
    get:
      operationId: listSentEvents
      summary: List the events of the last seven days, and how sending each went
      tags: [subscriptions]
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of events.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Dispatch"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/secrets:
    get:
      operationId: listSecrets
      summary: List secrets, without their values
      tags: [secrets]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of secrets.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Secret"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/secrets/{name}:
    parameters:
      - $ref: "#/components/parameters/name"
    put:
      operationId: putSecret
      summary: Create or change a secret
      tags: [secrets]
      parameters:
        - $ref: "#/components/parameters/dryRun"
        - $ref: "#/components/parameters/draft"
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/ifNoneMatch"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/SecretDefinition"}}
          application/yaml: {schema: {$ref: "#/components/schemas/SecretDefinition"}}
      responses:
        "200": {$ref: "#/components/responses/Secret"}
        "201": {$ref: "#/components/responses/Secret"}
        "202": {$ref: "#/components/responses/UnfinishedDraft"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getSecret
      summary: Get a secret, without its value
      tags: [secrets]
      responses:
        "200": {$ref: "#/components/responses/Secret"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteSecret
      summary: Delete a secret
      tags: [secrets]
      parameters:
        - $ref: "#/components/parameters/ifMatch"
      responses:
        "204": {description: It is gone.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/variables:
    get:
      operationId: listVariables
      summary: List variables
      tags: [variables]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of variables.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Variable"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/variables/{name}:
    parameters:
      - $ref: "#/components/parameters/name"
    put:
      operationId: putVariable
      summary: Create or change a variable
      tags: [variables]
      parameters:
        - $ref: "#/components/parameters/dryRun"
        - $ref: "#/components/parameters/draft"
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/ifNoneMatch"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/VariableDefinition"}}
          application/yaml: {schema: {$ref: "#/components/schemas/VariableDefinition"}}
      responses:
        "200": {$ref: "#/components/responses/Variable"}
        "201": {$ref: "#/components/responses/Variable"}
        "202": {$ref: "#/components/responses/UnfinishedDraft"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getVariable
      summary: Get a variable
      tags: [variables]
      responses:
        "200": {$ref: "#/components/responses/Variable"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteVariable
      summary: Delete a variable
      tags: [variables]
      parameters:
        - $ref: "#/components/parameters/ifMatch"
      responses:
        "204": {description: It is gone.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/files:
    post:
      operationId: uploadFile
      summary: Upload a file for a run
      description: >-
        The body is the file, or a multipart body with one file. Put the response in a run's
        payload, an event or an approval's inputs. An upload lasts a day, and then as long as a run
        or a state holds it.
      tags: [files]
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
        - {name: filename, in: query, schema: {type: string}, description: For a body that is the file.}
      requestBody:
        content:
          application/octet-stream: {schema: {}}
          multipart/form-data: {schema: {type: object}}
      responses:
        "201":
          description: The file's value.
          content: {application/json: {schema: {$ref: "#/components/schemas/FileValue"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/files/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      operationId: downloadFile
      summary: Get the bytes of a file that a run holds
      description: 404 unless the caller may read such a run.
      tags: [files]
      responses:
        "200":
          description: The file, as an attachment.
          content: {application/octet-stream: {schema: {}}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/library:
    get:
      operationId: listFiles
      summary: List the Library's files, in the order of their paths
      tags: [library]
      parameters:
        - {name: prefix, in: query, description: The start of their paths., schema: {type: string}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of files.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/File"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/library/{path}:
    parameters:
      - name: path
        in: path
        required: true
        description: May hold slashes.
        schema: {type: string}
    put:
      operationId: putFile
      summary: Create or replace a file
      description: 409 if a folder, a file or a link is in the way.
      tags: [library]
      requestBody:
        content: {application/octet-stream: {schema: {}}}
      responses:
        "200":
          description: It was replaced.
          content: {application/json: {schema: {$ref: "#/components/schemas/File"}}}
        "201":
          description: It was created.
          content: {application/json: {schema: {$ref: "#/components/schemas/File"}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getFile
      summary: Get a file's bytes
      tags: [library]
      responses:
        "200":
          description: The file.
          content: {application/octet-stream: {schema: {}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteFile
      summary: Delete a file
      tags: [library]
      responses:
        "204": {description: It is gone.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/me:
    get:
      operationId: getMe
      summary: Get the member whom the key belongs to
      tags: [people]
      responses:
        "200":
          description: The member, and the name of their workspace.
          content: {application/json: {schema: {$ref: "#/components/schemas/Me"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/members:
    get:
      operationId: listMembers
      summary: List members
      tags: [people]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of members.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Member"}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createMember
      summary: Add a member, with a first key
      description: >-
        `email` is required. 409 if another member has it. Only an owner may make an owner.
      tags: [people]
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/MemberFields"}}
      responses:
        "201":
          description: The member. The key is shown only here.
          content: {application/json: {schema: {$ref: "#/components/schemas/NewMember"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/members/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getMember
      summary: Get a member
      tags: [people]
      responses:
        "200":
          description: The member.
          content: {application/json: {schema: {$ref: "#/components/schemas/Member"}}}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: changeMember
      summary: Change the given fields of a member
      description: >-
        A member may change their own `name` and `commit_credit`; the rest takes an admin, and an
        owner takes an owner. 409 if the last owner or the operator would step down.
      tags: [people]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/MemberFields"}}
      responses:
        "200":
          description: The member.
          content: {application/json: {schema: {$ref: "#/components/schemas/Member"}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteMember
      summary: Remove a member, and revoke their keys
      description: 409 for the last owner and for the operator.
      tags: [people]
      responses:
        "204": {description: It is gone.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/keys:
    get:
      operationId: listKeys
      summary: List your API keys, or as an admin everyone's
      tags: [people]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of keys, without their text.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Key"}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createKey
      summary: Make an API key
      tags: [people]
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                name: {type: string, description: What it is for.}
                member_id: {type: string, description: Whose it is; the caller's by default.}
      responses:
        "201":
          description: The key. Its text is shown only here.
          content: {application/json: {schema: {$ref: "#/components/schemas/NewKey"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/keys/{id}:
    delete:
      operationId: revokeKey
      summary: Revoke an API key at once
      description: 409 if no owner would have a key left.
      tags: [people]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "204": {description: It no longer works.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/workspace:
    get:
      operationId: getOwnWorkspace
      summary: Get the key's workspace
      tags: [workspaces]
      responses:
        "200": {$ref: "#/components/responses/Workspace"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: changeOwnWorkspace
      summary: Change the given settings; null puts one back to its default
      description: 403 if anyone but the operator changes a setting that is the operator's.
      tags: [workspaces]
      parameters:
        - $ref: "#/components/parameters/ifMatch"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/WorkspaceSettings"}}
          application/yaml: {schema: {$ref: "#/components/schemas/WorkspaceSettings"}}
      responses:
        "200": {$ref: "#/components/responses/Workspace"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/usage:
    get:
      operationId: getUsage
      summary: Break spend down by day, automation and model
      tags: [workspaces]
      parameters:
        - name: from
          in: query
          description: The first day, in UTC. By default 30 days before `to`.
          schema: {$ref: "#/components/schemas/Day"}
        - name: to
          in: query
          description: The last day. By default today.
          schema: {$ref: "#/components/schemas/Day"}
        - $ref: "#/components/parameters/automation"
      responses:
        "200":
          description: The spend of at most 366 days.
          content: {application/json: {schema: {$ref: "#/components/schemas/Usage"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/audit:
    get:
      operationId: listAudit
      summary: List who changed or decided what
      tags: [workspaces]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of entries.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/workspaces:
    get:
      operationId: listWorkspaces
      summary: List every workspace, as the operator
      tags: [workspaces]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of workspaces.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Workspace"}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createWorkspace
      summary: Make a workspace with its first owner, as the operator
      description: 409 if the name is taken.
      tags: [workspaces]
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf: [{$ref: "#/components/schemas/WorkspaceSettings"}]
              required: [name]
              properties:
                name: {type: string, pattern: "^[a-z0-9-]+$"}
                owner:
                  type: object
                  properties:
                    name: {type: string, default: Owner}
                    email: {type: string, default: owner@localhost}
      responses:
        "201":
          description: The workspace. Its owner's key is shown only here.
          content: {application/json: {schema: {$ref: "#/components/schemas/NewWorkspace"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/workspaces/{name}:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: getWorkspace
      summary: Get any workspace, as the operator
      tags: [workspaces]
      responses:
        "200": {$ref: "#/components/responses/Workspace"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: changeWorkspace
      summary: Change any workspace's settings, as the operator
      tags: [workspaces]
      parameters:
        - $ref: "#/components/parameters/ifMatch"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/WorkspaceSettings"}}
          application/yaml: {schema: {$ref: "#/components/schemas/WorkspaceSettings"}}
      responses:
        "200": {$ref: "#/components/responses/Workspace"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/admin/nodes:
    get:
      operationId: listNodes
      summary: List the nodes
      tags: [admin]
      x-experimental: true
      responses:
        "200":
          description: Every node. A single server is a cluster of one.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Node"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/admin/nodes/{id}/drain:
    post:
      operationId: drainNode
      summary: Have a node give its shards away
      description: 409 if it is the last ready one.
      tags: [admin]
      x-experimental: true
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200":
          description: The node, which may still be at it.
          content: {application/json: {schema: {$ref: "#/components/schemas/Node"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/admin/nodes/{id}/resume:
    post:
      operationId: resumeNode
      summary: Have a drained node take its share again
      tags: [admin]
      x-experimental: true
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200":
          description: The node.
          content: {application/json: {schema: {$ref: "#/components/schemas/Node"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/admin/shards:
    get:
      operationId: listShards
      summary: List the shards
      tags: [admin]
      x-experimental: true
      responses:
        "200":
          description: All 64, in order.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Shard"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/admin/actors:
    get:
      operationId: listActors
      summary: List the actors in memory, busiest first
      tags: [admin]
      x-experimental: true
      parameters:
        - {name: node, in: query, schema: {type: string}}
        - {name: kind, in: query, schema: {$ref: "#/components/schemas/ActorKind"}}
        - $ref: "#/components/parameters/shard"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: The busiest. There is no next page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Actor"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/admin/actors/{id}:
    get:
      operationId: getActor
      summary: Inspect an actor, in memory or not
      tags: [admin]
      x-experimental: true
      parameters:
        - $ref: "#/components/parameters/actorId"
      responses:
        "200":
          description: The actor, and what is stored for it.
          content: {application/json: {schema: {$ref: "#/components/schemas/InspectedActor"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/admin/actors/{id}/trace:
    get:
      operationId: traceActor
      summary: Trace an actor for the next 30 s, and get what has been traced
      tags: [admin]
      x-experimental: true
      parameters:
        - $ref: "#/components/parameters/actorId"
        - {name: after, in: query, description: The last `number` seen., schema: {type: integer}}
      responses:
        "200":
          description: Its latest decisions, oldest first.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/TracedMessage"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/admin/actors/{id}/passivate:
    post:
      operationId: passivateActor
      summary: Let an actor leave memory
      description: 409 if messages wait for it.
      tags: [admin]
      x-experimental: true
      parameters:
        - $ref: "#/components/parameters/actorId"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200":
          description: The actor.
          content: {application/json: {schema: {$ref: "#/components/schemas/Actor"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/admin/actors/{id}/restart:
    post:
      operationId: restartActor
      summary: Have an actor drop what it keeps in memory
      tags: [admin]
      x-experimental: true
      parameters:
        - $ref: "#/components/parameters/actorId"
        - $ref: "#/components/parameters/idempotencyKey"
      responses:
        "200":
          description: The actor.
          content: {application/json: {schema: {$ref: "#/components/schemas/Actor"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/admin/timers:
    get:
      operationId: listTimers
      summary: List stored timers, soonest first
      tags: [admin]
      x-experimental: true
      parameters:
        - $ref: "#/components/parameters/shard"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of timers.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Timer"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/admin/outbox:
    get:
      operationId: listOutbox
      summary: List outbox messages that their receiver has yet to commit
      tags: [admin]
      x-experimental: true
      parameters:
        - $ref: "#/components/parameters/shard"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of outbox messages.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Letter"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/admin/backup:
    get:
      operationId: getBackup
      summary: Stream a backup of every workspace, with the Library and sandbox directories
      description: 409 while this node is sending another.
      tags: [admin]
      x-experimental: true
      responses:
        "200":
          description: The archive that `reeve verify` and `reeve restore` read.
          content: {application/octet-stream: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/filters/test:
    post:
      operationId: testFilter
      summary: Try a filter on a payload
      tags: [tools]
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [filter]
              additionalProperties: false
              properties: {filter: {type: string}, payload: {}}
      responses:
        "200":
          description: Whether it matches, and why.
          content: {application/json: {schema: {$ref: "#/components/schemas/FilterResult"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/schedules/preview:
    post:
      operationId: previewSchedule
      summary: Get a cron expression's next times and its meaning in English
      tags: [tools]
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [cron]
              additionalProperties: false
              properties:
                cron: {type: string}
                timezone: {type: string, default: UTC}
                after: {type: string, format: date-time, description: Now by default.}
                count: {type: integer, minimum: 1, maximum: 100, default: 5}
      responses:
        "200":
          description: The times, in UTC.
          content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/schedules/presets:
    get:
      operationId: listPresets
      summary: List common cron expressions
      tags: [tools]
      responses:
        "200":
          description: Every preset.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Preset"}}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    apiKey: {type: http, scheme: bearer, description: An API key.}
    session:
      type: apiKey
      in: header
      name: Cookie
      description: >-
        The cookie that `POST /v1/session` sets. A write also needs the header `X-Reeve-App: 1`.
    webhookToken: {type: http, scheme: bearer, description: One automation's webhook token.}

  parameters:
    name: {name: name, in: path, required: true, schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: string}}
    actorId:
      name: id
      in: path
      required: true
      description: An actor's id, a run's id, or `automation:`, `watcher:` or `workspace:` and a name.
      schema: {type: string}
    shard: {name: shard, in: query, schema: {type: integer, minimum: 0, maximum: 63}}
    automation:
      {name: automation, in: query, description: An automation's name., schema: {type: string}}
    limit:
      {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
    cursor:
      name: cursor
      in: query
      description: The `next_cursor` of the page before.
      schema: {type: string}
    wait:
      name: wait
      in: query
      description: Hold the reply until the run ends or suspends, for at most this long (up to 10m).
      schema: {$ref: "#/components/schemas/Duration"}
    outputs:
      name: outputs
      in: query
      description: With `preview`, a large output, stimulus or payload is cut, and has a `Cut` beside it.
      schema: {enum: [whole, preview], default: whole}
    previewBytes:
      name: preview_bytes
      in: query
      description: >-
        Where a step's output is cut; giving it asks for previews. A run's output, its stimulus and
        a payload keep at least 64 KB.
      schema: {type: integer, minimum: 1, maximum: 1048576, default: 8192}
    waitForReply:
      name: wait
      in: query
      description: How long to wait for the watcher's reply (up to 10m).
      schema: {$ref: "#/components/schemas/Duration", default: 2m}
    draft:
      name: draft
      in: query
      description: With `dry_run`, a definition that is not valid gets 202 in place of 422.
      schema: {type: boolean, default: false}
    dryRun:
      name: dry_run
      in: query
      description: Check the definition and respond as usual, but save nothing.
      schema: {type: boolean, default: false}
    asDryRun:
      name: dry_run
      in: query
      description: Makes it a dry run. Reads and models run, and each write is only recorded.
      schema: {type: boolean, default: false}
    ifMatch:
      name: If-Match
      in: header
      description: >-
        The ETag that was read, or a definition's `version`. If that has changed since, the reply
        is 412. Only the ETag tells a deleted definition from a new one of its name.
      schema: {type: string}
    ifNoneMatch:
      name: If-None-Match
      in: header
      description: Only creates. If the name is taken, the reply is 412.
      schema: {const: "*"}
    idempotencyKey:
      name: Idempotency-Key
      in: header
      description: For seven days, the same request names the same resource; another body is 409.
      schema: {type: string}

  headers:
    ETag: {description: Opaque. Send it back as `If-Match`., schema: {type: string}}

  requestBodies:
    PageFields:
      description: The page's fields, with its token as `_token`.
      required: true
      content:
        multipart/form-data: {schema: {type: object}}
        application/x-www-form-urlencoded: {schema: {type: object}}
    Payload:
      description: >-
        JSON of any shape, a form, multipart fields, text or a file, plain or gzipped. An empty
        body is `{}`.
      content:
        application/json: {schema: {}}
        application/x-www-form-urlencoded: {schema: {type: object}}
        multipart/form-data: {schema: {type: object}}
        text/plain: {schema: {type: string}}
        application/octet-stream: {schema: {}}
    Message:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [text]
            additionalProperties: false
            properties: {text: {$ref: "#/components/schemas/MessageText"}}
    RunSelection:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [automation]
            additionalProperties: false
            properties:
              automation: {type: string}
              status: {$ref: "#/components/schemas/RunStatus"}

  responses:
    Problem:
      description: An RFC 9457 problem. A 429 or 503 comes with `Retry-After`.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    UnfinishedDraft:
      description: With `draft`, the faults of a definition that is not valid.
      content:
        application/json:
          schema:
            type: object
            required: [errors]
            properties:
              errors: {$ref: "#/components/schemas/Findings"}
    Health:
      description: All is well.
      content:
        application/json:
          schema: {type: object, required: [status], properties: {status: {const: ok}}}
    Session:
      description: Who is signed in.
      content:
        application/json:
          schema:
            type: object
            required: [member, workspace, is_operator]
            properties:
              member:
                type: object
                required: [id, name, email, role]
                properties:
                  id: {type: string}
                  name: {type: string}
                  email: {type: string}
                  role: {enum: [viewer, member, admin, owner]}
              workspace: {type: object, required: [name], properties: {name: {type: string}}}
              is_operator: {type: boolean}
    Accepted:
      description: Accepted.
      content:
        application/json:
          schema: {type: object, required: [accepted], properties: {accepted: {const: true}}}
    Reply:
      description: A problem, or whatever the automation's `respond` step gives.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
        "*/*": {}
    Delivered:
      description: Accepted, the answer to a sender's handshake, or a `respond` step's reply.
      headers:
        webhook-challenge-response:
          description: The answer to a Standard Webhooks challenge.
          schema: {type: string}
      content:
        application/json:
          schema:
            anyOf:
              - type: object
                properties: {accepted: {const: true}, challenge: {type: string}}
              - description: Any JSON of a `respond` step.
        "*/*": {}
    Count:
      description: How many runs it applied to.
      content:
        application/json:
          schema: {type: object, required: [count], properties: {count: {type: integer}}}
    Automation:
      description: The automation.
      headers: {ETag: {$ref: "#/components/headers/ETag"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Automation"}}}
    Model:
      description: The model.
      headers: {ETag: {$ref: "#/components/headers/ETag"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}
    Connector:
      description: The connector.
      headers: {ETag: {$ref: "#/components/headers/ETag"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Connector"}}}
    Subscription:
      description: The subscription.
      headers: {ETag: {$ref: "#/components/headers/ETag"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Subscription"}}}
    Thread:
      description: The thread.
      content: {application/json: {schema: {$ref: "#/components/schemas/Thread"}}}
    WatcherReply:
      description: The reply. While a check or a question is open, the message is not taken.
      content:
        application/json:
          schema:
            oneOf:
              - $ref: "#/components/schemas/WatcherMessage"
              - $ref: "#/components/schemas/WatcherBusy"
    Workspace:
      description: The workspace. Its ETag changes with its settings, and not as it spends.
      headers: {ETag: {$ref: "#/components/headers/ETag"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Workspace"}}}
    Secret:
      description: The secret, without its value.
      headers: {ETag: {$ref: "#/components/headers/ETag"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Secret"}}}
    Variable:
      description: The variable.
      headers: {ETag: {$ref: "#/components/headers/ETag"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Variable"}}}
    StateEntry:
      description: The key and its value.
      content: {application/json: {schema: {$ref: "#/components/schemas/StateEntry"}}}
    Page:
      description: A page for a person, also if it says what went wrong.
      content: {text/html: {schema: {type: string}}}
    PageAddress:
      description: Where the page is, and who may use it.
      content: {application/json: {schema: {$ref: "#/components/schemas/PageAddress"}}}
    Webhook:
      description: The two ways to deliver.
      content: {application/json: {schema: {$ref: "#/components/schemas/Webhook"}}}
    Run:
      description: The run.
      content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
    UnfinishedRun:
      description: The run as it is now; the reply did not wait for its end.
      content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
    Approval:
      description: The approval.
      content: {application/json: {schema: {$ref: "#/components/schemas/Approval"}}}

  schemas:
    Time: {type: string, format: date-time}
    OptionalTime: {type: [string, "null"], format: date-time}
    OptionalText: {type: [string, "null"]}
    Day: {type: string, format: date}
    Dollars: {type: number, minimum: 0}
    OptionalDollars: {type: [number, "null"], minimum: 0}
    Headers: {type: object, additionalProperties: {type: string}}
    MessageText: {type: string, minLength: 1, maxLength: 32000}
    OwningAutomation: {type: [string, "null"], description: Null for a reply in a thread.}
    Page:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array}
        next_cursor: {$ref: "#/components/schemas/OptionalText"}
    Findings:
      type: array
      items:
        type: object
        required: [path, message]
        properties:
          path: {type: string, examples: ["steps[1].http.url"]}
          message: {type: string}
          line: {type: [integer, "null"]}
    Problem:
      type: object
      required: [type, title, status, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        errors: {$ref: "#/components/schemas/Findings"}
    Fault:
      type: [string, "null"]
      description: Why what is stored no longer validates. Until it is mended, it cannot be used.
    Saved:
      type: object
      required: [name, version, created_at, updated_at]
      properties:
        name: {type: string}
        version: {type: integer, minimum: 1}
        created_at: {$ref: "#/components/schemas/Time"}
        updated_at: {$ref: "#/components/schemas/Time"}
        warnings: {$ref: "#/components/schemas/Findings", description: Only in the reply to a PUT.}
        fault: {$ref: "#/components/schemas/Fault"}

    # The shapes of definitions are written in data/schema.yaml, and only named here. The server
    # copies them into /openapi.json (openapi.hpp). Refer to that file only in this way.
    AutomationDefinition: {$ref: "data/schema.yaml#/definitions/automation"}
    ModelDefinition: {$ref: "data/schema.yaml#/definitions/model"}
    ConnectorDefinition: {$ref: "data/schema.yaml#/definitions/connector"}
    SubscriptionDefinition: {$ref: "data/schema.yaml#/definitions/subscription"}
    SecretDefinition: {$ref: "data/schema.yaml#/definitions/secret"}
    VariableDefinition: {$ref: "data/schema.yaml#/definitions/variable"}
    Inputs: {$ref: "data/schema.yaml#/definitions/inputs"}
    Stimulus: {$ref: "data/schema.yaml#/definitions/stimulus"}
    TriggerType: {$ref: "data/schema.yaml#/definitions/stimulus/properties/type"}
    Autopilot: {$ref: "data/schema.yaml#/definitions/autopilot"}
    Sender: {$ref: "data/schema.yaml#/definitions/sender"}
    Step: {$ref: "data/schema.yaml#/definitions/step"}
    HttpStep: {$ref: "data/schema.yaml#/definitions/http"}
    Pagination: {$ref: "data/schema.yaml#/definitions/paginate"}
    Autonomy: {$ref: "data/schema.yaml#/definitions/autonomy"}
    AutonomyLevel:
      $ref: "data/schema.yaml#/definitions/autonomy/properties/write"
      description: Only `write` can be earned.
    ActionClass: {$ref: "data/schema.yaml#/definitions/class"}
    Guardrail: {$ref: "data/schema.yaml#/definitions/guardrail"}
    Budget: {$ref: "data/schema.yaml#/definitions/budget"}
    Sandbox: {$ref: "data/schema.yaml#/definitions/sandbox"}
    HttpTool: {$ref: "data/schema.yaml#/definitions/tool"}
    Encoding: {$ref: "data/schema.yaml#/definitions/encoding"}
    EventType: {$ref: "data/schema.yaml#/definitions/event"}
    Duration: {$ref: "data/schema.yaml#/definitions/duration"}
    Texts:
      $ref: "data/schema.yaml#/definitions/texts"
      description: One text stands for a list.
    Credential:
      $ref: "data/schema.yaml#/definitions/credential"
      description: >-
        The text itself, or `{{ secrets.NAME }}`. The text is shown as eight asterisks, and saving
        those back keeps it.

    Automation:
      allOf:
        - $ref: "#/components/schemas/AutomationDefinition"
        - $ref: "#/components/schemas/Saved"
      required:
        [id, title, enabled, stimulus, state, fault, next_run_at, last_run, last_check, last_poll,
         created_by, stats]
      properties:
        id: {type: string}
        state: {enum: [active, paused, goal_met]}
        next_run_at: {$ref: "#/components/schemas/OptionalTime", description: Or check or poll.}
        last_run: {anyOf: [{$ref: "#/components/schemas/RunSummary"}, {type: "null"}]}
        last_check:
          type: [object, "null"]
          description: A watcher's last check that has ended.
          required: [id, outcome, reason, created_at]
          properties:
            id: {type: string}
            outcome: {enum: [quiet, acted, asked, failed]}
            reason: {$ref: "#/components/schemas/OptionalText"}
            created_at: {$ref: "#/components/schemas/Time"}
        last_poll: {anyOf: [{$ref: "#/components/schemas/Poll"}, {type: "null"}]}
        created_by: {type: string}
        stats:
          type: object
          description: The cost is for all time, and the rest for the last seven days.
          required: [cost_usd, runs, success_rate, quiet_checks, failed_checks]
          properties:
            cost_usd: {$ref: "#/components/schemas/Dollars"}
            runs: {type: integer}
            success_rate: {type: [number, "null"], minimum: 0, maximum: 1}
            quiet_checks: {type: integer}
            failed_checks: {type: integer, description: Each counts against `success_rate`.}
    Version:
      type: object
      required: [version, created_at, created_by, definition]
      properties:
        version: {type: integer}
        created_at: {$ref: "#/components/schemas/Time"}
        created_by: {type: string}
        definition: {$ref: "#/components/schemas/AutomationDefinition"}
    Trust:
      type: object
      required: [read, sandbox, write, destructive, payment]
      properties:
        read: {$ref: "#/components/schemas/ClassRecord"}
        sandbox: {$ref: "#/components/schemas/ClassRecord"}
        write:
          allOf: [{$ref: "#/components/schemas/ClassRecord"}]
          required: [streak, earn_after, earned]
          properties:
            streak: {type: integer, description: Approvals in a row.}
            earn_after: {type: integer}
            earned: {type: boolean, description: The level is `earn` and it no longer asks.}
        destructive: {$ref: "#/components/schemas/ClassRecord"}
        payment: {$ref: "#/components/schemas/ClassRecord"}
    ClassRecord:
      type: object
      required: [level, agent_level, approved, rejected, blocked]
      properties:
        level:
          $ref: "#/components/schemas/AutonomyLevel"
          description: What holds for its steps, after the workspace's floor and who saved it.
        agent_level:
          anyOf: [{$ref: "#/components/schemas/AutonomyLevel"}, {type: "null"}]
          description: The same for calls that an agent picks; null if it has no agent.
        approved: {type: integer}
        rejected: {type: integer}
        blocked: {type: integer}
    StateEntry:
      type: object
      required: [key, value, updated_at, expires_at, run_id]
      properties:
        key: {type: string}
        value: {description: With secrets masked.}
        updated_at: {$ref: "#/components/schemas/Time"}
        expires_at: {$ref: "#/components/schemas/OptionalTime"}
        run_id:
          $ref: "#/components/schemas/OptionalText"
          description: The run that last changed it; null if a person did.
    OnceStatus:
      description: >-
        `held` by a run that has yet to finish the item; `finished`; or `unfinished`, if the item
        may have written, so that only a retry of that run goes on with it.
      enum: [held, finished, unfinished]
    OnceKey:
      type: object
      required: [id, step, key, status, run_id, updated_at, expires_at]
      properties:
        id: {type: string, description: "Names the key in a URL, even if a secret in it is masked."}
        step: {type: string}
        key: {type: string}
        status: {$ref: "#/components/schemas/OnceStatus"}
        run_id: {type: string}
        updated_at: {$ref: "#/components/schemas/Time"}
        expires_at: {$ref: "#/components/schemas/OptionalTime"}

    Model:
      allOf:
        - $ref: "#/components/schemas/ModelDefinition"
        - $ref: "#/components/schemas/Saved"
    Connector:
      allOf:
        - $ref: "#/components/schemas/ConnectorDefinition"
        - $ref: "#/components/schemas/Saved"
      required: [type, events_url]
      properties:
        events_url:
          $ref: "#/components/schemas/OptionalText"
          description: Null without a `signing_secret`, and for a viewer.
    Tool:
      type: object
      required: [name, class, description, idempotent, cost_usd, input_schema]
      properties:
        name: {type: string}
        class: {$ref: "#/components/schemas/ActionClass"}
        description: {type: string}
        idempotent: {type: boolean}
        cost_usd: {$ref: "#/components/schemas/Dollars"}
        input_schema: {type: [object, "null"]}
    Secret:
      allOf: [{$ref: "#/components/schemas/Saved"}]
      required: [shared]
      properties:
        shared: {type: boolean}
    Variable:
      allOf:
        - $ref: "#/components/schemas/VariableDefinition"
        - $ref: "#/components/schemas/Saved"
    File:
      type: object
      required: [path, size, updated_at]
      properties:
        path: {type: string}
        size: {type: integer, description: In bytes.}
        updated_at: {$ref: "#/components/schemas/Time"}

    FileValue:
      type: object
      required: [file_id, filename, content_type, size, sha256]
      properties:
        file_id: {type: string}
        filename: {type: string}
        content_type: {type: string}
        size: {type: integer, description: In bytes.}
        sha256: {type: string, description: In hexadecimal.}
        text: {type: string, description: Only of a multipart field that is UTF-8.}

    MemberFields:
      type: object
      properties:
        name: {type: string, description: The email by default.}
        email: {type: string}
        role: {enum: [viewer, member, admin, owner], default: member}
        commit_credit: {type: boolean, default: true}
        slack_user_id: {$ref: "#/components/schemas/OptionalText"}
    Member:
      allOf: [{$ref: "#/components/schemas/MemberFields"}]
      required: [id, name, email, role, operator, commit_credit, slack_user_id, created_at]
      properties:
        id: {type: string}
        operator: {type: boolean}
        created_at: {$ref: "#/components/schemas/Time"}
    Me:
      allOf: [{$ref: "#/components/schemas/Member"}]
      required: [workspace]
      properties: {workspace: {type: string}}
    NewMember:
      allOf: [{$ref: "#/components/schemas/Member"}]
      required: [key]
      properties: {key: {type: string}}
    Key:
      type: object
      required: [id, name, member_id, email, created_at]
      properties:
        id: {type: string}
        name: {$ref: "#/components/schemas/OptionalText"}
        member_id: {type: string}
        email: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
    NewKey:
      allOf: [{$ref: "#/components/schemas/Key"}]
      required: [key]
      properties: {key: {type: string}}

    WorkspaceSettings:
      type: object
      description: Only the operator may change the last four.
      properties:
        guardrails: {type: [array, "null"], items: {$ref: "#/components/schemas/Guardrail"}}
        autonomy:
          type: [object, "null"]
          description: The floor for each class. No automation or thread is held to less.
          propertyNames: {$ref: "#/components/schemas/ActionClass"}
          additionalProperties: {enum: [auto, ask, deny]}
        approvers:
          type: [object, "null"]
          description: For each class, the emails and `role:NAME`s of those who may decide on it.
          propertyNames: {$ref: "#/components/schemas/ActionClass"}
          additionalProperties: {$ref: "#/components/schemas/Texts"}
        judge_model: {$ref: "#/components/schemas/OptionalText", default: default}
        monthly_usd: {$ref: "#/components/schemas/OptionalDollars"}
        commit_credit: {type: [boolean, "null"], default: true}
        credits_usd:
          $ref: "#/components/schemas/OptionalDollars"
          description: What is left. A body that has `month_usd`, as GET gives it, does not set it.
        sandbox_usd_per_hour: {$ref: "#/components/schemas/OptionalDollars", default: 0}
        min_interval: {$ref: "#/components/schemas/OptionalText", description: A duration.}
        max_enabled_automations: {type: [integer, "null"], minimum: 0}
    Workspace:
      allOf: [{$ref: "#/components/schemas/WorkspaceSettings"}]
      required:
        [name, guardrails, autonomy, approvers, judge_model, monthly_usd, commit_credit, credits_usd,
         sandbox_usd_per_hour, min_interval, max_enabled_automations, month_usd, created_at, fault]
      properties:
        guardrails: {type: array, items: {$ref: "#/components/schemas/Guardrail"}}
        judge_model: {type: string}
        commit_credit: {type: boolean}
        fault: {$ref: "#/components/schemas/Fault"}
        name: {type: string}
        month_usd: {$ref: "#/components/schemas/Dollars", description: Spent this month.}
        created_at: {$ref: "#/components/schemas/Time"}
        warnings: {$ref: "#/components/schemas/Findings", description: Only from a PATCH.}
    NewWorkspace:
      allOf: [{$ref: "#/components/schemas/Workspace"}]
      required: [key, owner]
      properties:
        key: {type: string}
        owner: {$ref: "#/components/schemas/NewMember"}
    Spend:
      type: object
      required: [cost_usd, calls, input_tokens, output_tokens]
      properties:
        cost_usd: {$ref: "#/components/schemas/Dollars"}
        calls: {type: integer}
        input_tokens: {type: integer}
        output_tokens: {type: integer}
    SpendByGroup:
      type: array
      items:
        allOf: [{$ref: "#/components/schemas/Spend"}]
        properties:
          day: {$ref: "#/components/schemas/Day"}
          automation: {$ref: "#/components/schemas/OwningAutomation"}
          model: {$ref: "#/components/schemas/OptionalText", description: Null for a tool.}
    Usage:
      allOf: [{$ref: "#/components/schemas/Spend"}]
      required: [from, to, reserved_usd, by_day, by_automation, by_model, items]
      properties:
        from: {$ref: "#/components/schemas/Day"}
        to: {$ref: "#/components/schemas/Day"}
        reserved_usd: {$ref: "#/components/schemas/Dollars", description: For calls under way.}
        by_day: {$ref: "#/components/schemas/SpendByGroup"}
        by_automation: {$ref: "#/components/schemas/SpendByGroup"}
        by_model: {$ref: "#/components/schemas/SpendByGroup"}
        items: {$ref: "#/components/schemas/SpendByGroup", description: By all three.}
    AuditEntry:
      type: object
      required: [time, actor, action, subject, details]
      properties:
        time: {$ref: "#/components/schemas/Time"}
        actor: {type: string, description: The member's email at the time.}
        action:
          type: string
          examples:
            [automation.changed, approval.approved, approval.given, approval.changed, state.set,
             state.deleted, once_key.freed, variable.changed, key.revoked]
        subject: {type: string}
        details:
          type: object
          description: Its fields depend on `action`.
          additionalProperties: true
          properties:
            loosened:
              type: array
              description: The controls that a change made weaker, if any.
              items: {type: string, examples: ["autonomy.payment: ask to auto"]}

    Webhook:
      type: object
      required: [endpoint, token, url, curl]
      properties:
        endpoint: {type: string, description: Where to post with the token.}
        token: {type: string}
        url:
          $ref: "#/components/schemas/OptionalText"
          description: The secret URL; it needs no token. Null for an automation of type `mcp`.
        curl: {type: string, description: A command that sends a delivery.}
    PageAddress:
      type: object
      required: [url, access]
      properties:
        url: {type: string}
        access:
          description: As it is in force, so `members` unless an admin saved the version.
          enum: [members, link]
    Poll:
      type: object
      description: A poll that has ended.
      required: [outcome, started_at, ended_at, since, listed, started, left, failures, warnings, error]
      properties:
        outcome: {enum: [noted, nothing_new, found, failed]}
        started_at: {$ref: "#/components/schemas/Time"}
        ended_at: {$ref: "#/components/schemas/Time"}
        since: {$ref: "#/components/schemas/Time", description: What it saw as `poll.since`.}
        listed: {type: integer, description: How many items the read gave.}
        started: {type: integer, description: How many runs it started.}
        left: {type: integer, description: "New items that `on_limit: skip` left for a later poll."}
        failures: {type: integer, description: How many polls in a row have failed.}
        warnings: {type: array, items: {type: string}}
        error:
          type: [object, "null"]
          required: [cause, message]
          properties:
            cause: {type: string}
            message: {type: string}
    Polling:
      type: object
      required: [automation, phase, waiting, next_poll_at, last_poll, newest_item]
      properties:
        automation: {type: string}
        phase: {enum: [idle, reading, starting]}
        waiting: {type: integer, description: New items whose runs have yet to be started.}
        next_poll_at: {$ref: "#/components/schemas/OptionalTime"}
        last_poll: {anyOf: [{$ref: "#/components/schemas/Poll"}, {type: "null"}]}
        newest_item:
          type: [object, "null"]
          description: The newest that a poll has listed in the last days. A dry run takes it.
          required: [id, value]
          properties:
            id: {type: string}
            value: {description: Null if it is over 64 KB.}
    Outcome:
      enum: [started, filtered, duplicate, paused, bad_signature, bad_body, skipped, debounced]
    DeliverySummary:
      type: object
      required:
        [id, automation, type, time, outcome, reason, run_id, event, delivery_id, replayable]
      properties:
        id: {type: string}
        automation: {type: string}
        type: {enum: [webhook, event, form, chat, schedule, continuous, poll, mcp, replay]}
        time: {$ref: "#/components/schemas/Time"}
        outcome: {$ref: "#/components/schemas/Outcome"}
        reason: {$ref: "#/components/schemas/OptionalText"}
        run_id: {$ref: "#/components/schemas/OptionalText"}
        event: {$ref: "#/components/schemas/OptionalText"}
        delivery_id: {$ref: "#/components/schemas/OptionalText", description: The sender's id.}
        replayable: {type: boolean}
    Delivery:
      allOf: [{$ref: "#/components/schemas/DeliverySummary"}]
      properties:
        payload: {}
        payload_cut: {$ref: "#/components/schemas/Cut"}
        headers: {anyOf: [{$ref: "#/components/schemas/Headers"}, {type: "null"}]}
        query: {anyOf: [{$ref: "#/components/schemas/Query"}, {type: "null"}]}
    Query:
      type: object
      description: The query of the webhook's URL, with values that look secret hidden.
      additionalProperties: true

    RunStatus:
      enum:
        [queued, running, awaiting_approval, waiting, succeeded, failed, pending_cancel, cancelled]
    RunError:
      type: [object, "null"]
      required: [cause, message, step]
      properties:
        cause:
          enum:
            [step_error, agent_reported, max_turns, timeout, cost_cap, wall_clock_cap, guardrail,
             denied, no_prompt, not_configured, credits_exhausted, provider_limit, provider_auth,
             provider_error, interrupted, cancelled, rejected, approval_expired, resource_limit]
        message: {type: string}
        step: {$ref: "#/components/schemas/OptionalText"}
    RunSummary:
      type: object
      required:
        [id, automation, version, title, status, trigger, error, cost_usd, dry_run, thread_id,
         retry_of, parent_run_id, warning_count, created_at, started_at, ended_at]
      properties:
        id: {type: string}
        automation: {$ref: "#/components/schemas/OwningAutomation"}
        version: {type: integer}
        title: {type: string}
        status: {$ref: "#/components/schemas/RunStatus"}
        trigger:
          type: object
          required: [type, time, event, delivery_id]
          properties:
            type:
              anyOf:
                - $ref: "#/components/schemas/TriggerType"
                - {const: call, description: Another run called it.}
            time: {$ref: "#/components/schemas/Time", description: The slot or else the receipt.}
            event: {$ref: "#/components/schemas/OptionalText"}
            delivery_id: {$ref: "#/components/schemas/OptionalText", description: The sender's id.}
            member:
              description: For a form or a chat that is for members, the email of who sent it.
              $ref: "#/components/schemas/OptionalText"
            visitor:
              description: For a chat, what tells its visitors apart.
              $ref: "#/components/schemas/OptionalText"
            method: {type: string, description: Of a webhook's request. Not in lists.}
            headers: {$ref: "#/components/schemas/Headers", description: Not in lists.}
            query: {$ref: "#/components/schemas/Query", description: Not in lists.}
        error: {$ref: "#/components/schemas/RunError"}
        cost_usd: {$ref: "#/components/schemas/Dollars"}
        dry_run: {type: boolean, description: Its writes are only recorded.}
        thread_id: {$ref: "#/components/schemas/OptionalText"}
        retry_of: {$ref: "#/components/schemas/OptionalText"}
        parent_run_id: {$ref: "#/components/schemas/OptionalText", description: Its caller.}
        warning_count: {type: integer}
        created_at: {$ref: "#/components/schemas/Time"}
        started_at: {$ref: "#/components/schemas/OptionalTime"}
        ended_at: {$ref: "#/components/schemas/OptionalTime"}
    Run:
      allOf: [{$ref: "#/components/schemas/RunSummary"}]
      required: [stimulus, warnings, output, steps]
      properties:
        warnings: {$ref: "#/components/schemas/RunWarnings"}
        stimulus: {}
        stimulus_cut: {$ref: "#/components/schemas/Cut"}
        output_cut: {$ref: "#/components/schemas/Cut"}
        output:
          type: [object, "null"]
          required: [format, value]
          properties:
            format: {enum: [json, markdown, plainText]}
            value: {}
        steps:
          type: array
          description: The top-level steps that have begun.
          items: {$ref: "#/components/schemas/StepState"}
        on_failure:
          type: array
          description: >-
            Only once the definition's `on_failure` has begun. Those of its steps that have begun,
            each with an `id` such as `on_failure.clean_up`.
          items: {$ref: "#/components/schemas/StepState"}
    Cut:
      type: object
      description: Only with `outputs=preview`. The value beside it is valid JSON, but only the start.
      required: [size, url]
      properties:
        size: {type: integer, description: "Of the whole value as JSON, in bytes."}
        url: {type: string, description: The path that gives the whole value.}
    RunWarnings:
      type: array
      description: What did not stop the run, but a person should know; the first 100.
      items:
        type: object
        required: [step, message]
        properties:
          step: {$ref: "#/components/schemas/OptionalText"}
          message: {type: string}
    StepStatus: {enum: [running, awaiting_approval, waiting, succeeded, failed, skipped, cancelled]}
    StepState:
      type: object
      required: [id, status, attempts, output, error, cost_usd, started_at, ended_at]
      properties:
        id: {type: string}
        status: {$ref: "#/components/schemas/StepStatus"}
        attempts: {type: integer}
        output: {}
        output_cut: {$ref: "#/components/schemas/Cut"}
        error: {$ref: "#/components/schemas/OptionalText"}
        reason: {$ref: "#/components/schemas/OptionalText", description: Why it was skipped.}
        errors: {type: [array, "null"], description: The failed items of an `each`.}
        left_out: {type: integer, description: "How many items an `each` left out, if any."}
        rounds: {type: integer, description: How many rounds a `repeat` has begun.}
        run_id: {type: string, description: The child of a `call`.}
        approval:
          type: [object, "null"]
          required: [status, decided_by, decided_at, comment]
          properties:
            status: {$ref: "#/components/schemas/ApprovalStatus"}
            decided_by: {$ref: "#/components/schemas/OptionalText"}
            decided_at: {$ref: "#/components/schemas/OptionalTime"}
            comment: {$ref: "#/components/schemas/OptionalText"}
            inputs: {$ref: "#/components/schemas/GivenInputs"}
        outcome_unknown: {type: boolean}
        cost_usd: {$ref: "#/components/schemas/Dollars"}
        started_at: {$ref: "#/components/schemas/OptionalTime"}
        ended_at: {$ref: "#/components/schemas/OptionalTime"}
    TranscriptEntry:
      description: Clients must tolerate a `type` that is not listed here.
      oneOf:
        - $ref: "#/components/schemas/RunQueuedEntry"
        - $ref: "#/components/schemas/RunStartedEntry"
        - $ref: "#/components/schemas/EventEntry"
        - $ref: "#/components/schemas/WarningEntry"
        - $ref: "#/components/schemas/CancelRequestedEntry"
        - $ref: "#/components/schemas/RunFinishedEntry"
        - $ref: "#/components/schemas/StepStartedEntry"
        - $ref: "#/components/schemas/StepFinishedEntry"
        - $ref: "#/components/schemas/WaitingEntry"
        - $ref: "#/components/schemas/CallEntry"
        - $ref: "#/components/schemas/ResultEntry"
        - $ref: "#/components/schemas/RetryEntry"
        - $ref: "#/components/schemas/VerdictEntry"
        - $ref: "#/components/schemas/RehearsedEntry"
        - $ref: "#/components/schemas/ApprovalRequestedEntry"
        - $ref: "#/components/schemas/DecisionEntry"
        - $ref: "#/components/schemas/ChargeEntry"
        - $ref: "#/components/schemas/PromptEntry"
        - $ref: "#/components/schemas/ReasoningEntry"
        - $ref: "#/components/schemas/AnswerEntry"
        - $ref: "#/components/schemas/ToolCallEntry"
        - $ref: "#/components/schemas/ToolResultEntry"
        - $ref: "#/components/schemas/TrimmedEntry"
        - $ref: "#/components/schemas/LogEntry"
        - $ref: "#/components/schemas/BranchStartedEntry"
        - $ref: "#/components/schemas/ItemsLeftOutEntry"
        - $ref: "#/components/schemas/ChildStartedEntry"
        - $ref: "#/components/schemas/ApprovalGivenEntry"
        - $ref: "#/components/schemas/ApprovalChangedEntry"
        - $ref: "#/components/schemas/ApprovalEscalatedEntry"
      discriminator:
        propertyName: type
        mapping:
          run_queued: "#/components/schemas/RunQueuedEntry"
          run_started: "#/components/schemas/RunStartedEntry"
          event: "#/components/schemas/EventEntry"
          warning: "#/components/schemas/WarningEntry"
          cancel_requested: "#/components/schemas/CancelRequestedEntry"
          run_finished: "#/components/schemas/RunFinishedEntry"
          step_started: "#/components/schemas/StepStartedEntry"
          step_finished: "#/components/schemas/StepFinishedEntry"
          waiting: "#/components/schemas/WaitingEntry"
          call: "#/components/schemas/CallEntry"
          result: "#/components/schemas/ResultEntry"
          retry: "#/components/schemas/RetryEntry"
          verdict: "#/components/schemas/VerdictEntry"
          rehearsed: "#/components/schemas/RehearsedEntry"
          approval_requested: "#/components/schemas/ApprovalRequestedEntry"
          decision: "#/components/schemas/DecisionEntry"
          charge: "#/components/schemas/ChargeEntry"
          prompt: "#/components/schemas/PromptEntry"
          reasoning: "#/components/schemas/ReasoningEntry"
          answer: "#/components/schemas/AnswerEntry"
          tool_call: "#/components/schemas/ToolCallEntry"
          tool_result: "#/components/schemas/ToolResultEntry"
          trimmed: "#/components/schemas/TrimmedEntry"
          log: "#/components/schemas/LogEntry"
          branch_started: "#/components/schemas/BranchStartedEntry"
          items_left_out: "#/components/schemas/ItemsLeftOutEntry"
          child_started: "#/components/schemas/ChildStartedEntry"
          approval_given: "#/components/schemas/ApprovalGivenEntry"
          approval_changed: "#/components/schemas/ApprovalChangedEntry"
          approval_escalated: "#/components/schemas/ApprovalEscalatedEntry"
    EntryBase:
      type: object
      required: [seq, time, type, step]
      properties:
        seq: {type: integer}
        time: {$ref: "#/components/schemas/Time"}
        type: {type: string}
        step: {$ref: "#/components/schemas/OptionalText", examples: ["loop[3].send"]}
    RunQueuedEntry:
      description: The run waits for a place in its concurrency group.
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [reason]
      properties:
        type: {const: run_queued}
        reason: {type: string}
    RunStartedEntry:
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      properties:
        type: {const: run_started}
    EventEntry:
      description: An event was posted to the run.
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [name]
      properties:
        type: {const: event}
        name: {type: string}
        reason: {type: string, description: Why no step took it.}
    WarningEntry:
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [message]
      properties:
        type: {const: warning}
        message: {type: string}
        connector: {type: string, description: Only in entries that 0.1.0 stored.}
    CancelRequestedEntry:
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [reason]
      properties:
        type: {const: cancel_requested}
        reason: {type: string}
    RunFinishedEntry:
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [status, error, cost_usd]
      properties:
        type: {const: run_finished}
        status: {$ref: "#/components/schemas/RunStatus"}
        error: {$ref: "#/components/schemas/RunError"}
        cost_usd: {$ref: "#/components/schemas/Dollars"}
    StepStartedEntry:
      description: A step that ends at once, such as `set`, has only `step_finished`.
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      properties:
        type: {const: step_started}
    StepFinishedEntry:
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [status, output]
      properties:
        type: {const: step_finished}
        status: {$ref: "#/components/schemas/StepStatus"}
        reason: {type: string, description: Why it was skipped.}
        error: {type: string}
        output: {}
        output_cut: {$ref: "#/components/schemas/Cut"}
        reused: {type: boolean, description: A retry took it from the earlier run.}
    WaitingEntry:
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      properties:
        type: {const: waiting}
        until: {$ref: "#/components/schemas/OptionalTime"}
        event: {type: string}
        reason: {type: string}
    LogEntry:
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [text]
      properties:
        type: {const: log}
        text: {type: string, description: What JavaScript gave to `console.log`.}
    BranchStartedEntry:
      description: A `choose` has picked this branch, or a `parallel` has begun it.
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [branch, steps]
      properties:
        type: {const: branch_started}
        branch: {type: string, description: "Its name, or in a `choose` its number from 1."}
        steps: {type: array, items: {type: string}, description: The ids of its steps.}
    ItemsLeftOutEntry:
      description: "`once_by` has left out items of an `each`. There is one entry for each reason."
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [reason, count, keys]
      properties:
        type: {const: items_left_out}
        reason: {type: string, enum: [finished, held, unfinished, batch]}
        count: {type: integer}
        keys: {type: array, items: {type: string}, description: Those of the first 20.}
    ChildStartedEntry:
      description: A `call`, or an agent's tool, has started a run of another automation.
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [run_id]
      properties:
        type: {const: child_started}
        run_id: {type: string}
    CallEntry:
      description: A long member of `request` is replaced by the start of its JSON.
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [attempt, request]
      properties:
        type: {const: call}
        attempt: {type: integer}
        request: {$ref: "#/components/schemas/Action"}
    ResultEntry:
      description: How a call ended. It has one of `status`, `is_error`, `exit_code` and `error`.
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      properties:
        type: {const: result}
        status: {type: integer, description: Of an HTTP reply.}
        is_error: {type: boolean, description: Of an MCP tool's reply.}
        exit_code: {type: integer, description: Of a command.}
        error: {type: string, description: Why no reply came.}
        outcome_unknown: {type: boolean, description: With `error`; the call may have had its effect.}
    RetryEntry:
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [reason, at]
      properties:
        type: {const: retry}
        reason: {type: string}
        at: {$ref: "#/components/schemas/Time"}
    VerdictEntry:
      description: A judge allowed an action, or a control stopped it.
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [allow, rule, reason]
      properties:
        type: {const: verdict}
        allow: {type: boolean}
        rule: {$ref: "#/components/schemas/OptionalText", description: The guardrail's text.}
        reason: {type: string}
        action: {$ref: "#/components/schemas/Action", description: If it was stopped.}
    RehearsedEntry:
      description: What a real run would have done where this dry run did nothing.
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [would, reason]
      properties:
        type: {const: rehearsed}
        would: {enum: [run, ask, block, deny, wait]}
        reason: {$ref: "#/components/schemas/OptionalText"}
        action: {$ref: "#/components/schemas/Action"}
    ApprovalRequestedEntry:
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [approval_id, kind, message]
      properties:
        type: {const: approval_requested}
        approval_id: {type: string}
        kind: {$ref: "#/components/schemas/ApprovalKind"}
        message: {type: string}
    ApprovalGivenEntry:
      description: Somebody has approved, and the quorum needs more.
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [approval_id, by, comment, missing]
      properties:
        type: {const: approval_given}
        approval_id: {type: string}
        by: {type: string}
        comment: {$ref: "#/components/schemas/OptionalText"}
        missing: {type: integer, description: How many more must approve.}
    ApprovalChangedEntry:
      allOf:
        - $ref: "#/components/schemas/EntryBase"
        - $ref: "#/components/schemas/ApprovalChange"
      required: [approval_id]
      properties:
        type: {const: approval_changed}
        approval_id: {type: string}
    ApprovalEscalatedEntry:
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [approval_id, to]
      properties:
        type: {const: approval_escalated}
        approval_id: {type: string}
        to: {type: array, items: {type: string}, description: Who may decide too from now on.}
    DecisionEntry:
      description: How an approval ended.
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [approval_id, status, decided_by, decided_at, comment]
      properties:
        type: {const: decision}
        approval_id: {type: string}
        status: {$ref: "#/components/schemas/ApprovalStatus"}
        decided_by: {$ref: "#/components/schemas/OptionalText"}
        decided_at: {$ref: "#/components/schemas/OptionalTime"}
        comment: {$ref: "#/components/schemas/OptionalText"}
        inputs: {$ref: "#/components/schemas/GivenInputs"}
        skipped: {type: boolean, description: As in an approval. Entries that 0.1.0 stored lack it.}
    ChargeEntry:
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [cost_usd, estimated]
      properties:
        type: {const: charge}
        cost_usd: {$ref: "#/components/schemas/Dollars"}
        estimated: {type: boolean}
        overbilled: {type: boolean, description: The provider billed more than was reserved.}
        reserved_usd: {$ref: "#/components/schemas/Dollars", description: With `overbilled`.}
        model: {type: string}
        usage:
          type: object
          description: Tokens. The four counts do not overlap.
          required: [input, output, cached_input, cache_write]
          properties:
            input: {type: integer}
            output: {type: integer}
            cached_input: {type: integer}
            cache_write: {type: integer}
    PromptEntry:
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [model, role, text]
      properties:
        type: {const: prompt}
        model: {type: string}
        role: {enum: [system, user]}
        text: {type: string}
    ReasoningEntry:
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [text]
      properties:
        type: {const: reasoning}
        text: {type: string}
    AnswerEntry:
      description: What a model wrote in one turn.
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [text]
      properties:
        type: {const: answer}
        text: {type: string}
    ToolCallEntry:
      description: "`connector` and `tool` are null if the agent picked a tool that was not offered."
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [id, name, connector, tool, arguments]
      properties:
        type: {const: tool_call}
        id: {type: string}
        name: {type: string, description: As the model wrote it.}
        connector: {$ref: "#/components/schemas/OptionalText"}
        tool: {$ref: "#/components/schemas/OptionalText"}
        arguments: {}
    ToolResultEntry:
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [status, output]
      properties:
        type: {const: tool_result}
        status: {$ref: "#/components/schemas/StepStatus"}
        reason: {type: string, description: Why it was skipped.}
        error: {type: string}
        output: {}
        output_cut: {$ref: "#/components/schemas/Cut"}
    TrimmedEntry:
      allOf: [{$ref: "#/components/schemas/EntryBase"}]
      required: [messages]
      properties:
        type: {const: trimmed}
        messages: {type: integer, description: How many were left out to fit the model's window.}
    LiveText:
      type: object
      description: In a stream, a piece of what a model is writing. It is not stored.
      required: [type, step, text]
      properties:
        type: {const: text}
        step: {type: string}
        text: {type: string}

    Action:
      type: object
      description: >-
        What will run, with its templates rendered. Other fields depend on `type`. An edit's path is
        inside `args` for an `action` or a `call`, `body` for `http`, `value` for `set` and `code`,
        and `items` for an `each`.
      required: [type]
      additionalProperties: true
      properties:
        type:
          type: string
          description: The step's kind, `gate` for a plain approval, or `run` for a watcher's question.
          examples: [http, action, shell, library, agent, each, set, code, call, state, choose, parallel, repeat]
        idempotency_key: {type: string, description: If the step has its own.}
        batch: {type: integer, description: How many items of an `each` are taken together.}
        left_out: {type: integer, description: "How many items are not among `items`, if any."}
    GivenInputs:
      type: object
      description: The values for an approval's `asks_for`, once somebody has given them.
      additionalProperties: true
    ApprovalChange:
      type: object
      description: What one person changed. Indexes count the items as that person saw them.
      required: [by, at, edits, dropped]
      properties:
        by: {type: string}
        at: {$ref: "#/components/schemas/Time"}
        edits:
          type: array
          items:
            type: object
            required: [path, from, to]
            properties: {path: {type: string}, from: {}, to: {}}
        dropped:
          type: array
          items:
            type: object
            required: [index, item]
            properties: {index: {type: integer}, item: {}}
    ApprovalKind: {enum: [step, tool_call, in_doubt, question]}
    ApprovalStatus: {enum: [pending, approved, rejected, expired, cancelled]}
    Approval:
      type: object
      required:
        [id, run_id, automation, run_title, step, status, kind, message, action, approvers,
         workspace_approvers, classes, created_at, expires_at, decided_by, decided_at, comment,
         skipped, edit, drop, asks_for, on_reject, quorum, approvals, escalate, revision, changes,
         excluded]
      properties:
        id: {type: string}
        run_id: {type: string, description: A check's id for a question.}
        automation: {$ref: "#/components/schemas/OwningAutomation"}
        run_title: {type: string}
        step: {type: string}
        status: {$ref: "#/components/schemas/ApprovalStatus"}
        kind: {$ref: "#/components/schemas/ApprovalKind"}
        message: {type: string, description: It is written before any of the `changes`.}
        action: {$ref: "#/components/schemas/Action", description: With all `changes` made.}
        approvers: {type: array, items: {type: string}, description: The step's; empty for any member.}
        workspace_approvers:
          type: object
          description: >-
            Today's, for those of its `classes` that have any. Whoever decides must be in each of
            these lists, and among `approvers` or, once it is escalated, `escalate.to`.
          additionalProperties: {type: array, items: {type: string}}
        classes:
          type: array
          description: Of the actions that it lets through.
          items: {$ref: "#/components/schemas/ActionClass"}
        skipped:
          type: boolean
          description: It was approved with `skip`, so the write in doubt was not made again.
        edit:
          type: array
          description: The paths that may be changed, with all inside them. `[*]` is any element.
          items: {type: string}
        drop: {type: boolean, description: Whether items may be left out.}
        asks_for: {$ref: "#/components/schemas/Inputs"}
        inputs: {$ref: "#/components/schemas/GivenInputs"}
        on_reject: {enum: [cancel, continue], description: With `continue` a no only skips the step.}
        quorum: {type: integer, minimum: 1, description: How many different people must approve.}
        approvals:
          type: array
          description: Those who have approved this revision.
          items:
            type: object
            required: [by, at, comment]
            properties:
              by: {type: string}
              at: {$ref: "#/components/schemas/Time"}
              comment: {$ref: "#/components/schemas/OptionalText"}
        excluded:
          type: array
          description: The ids of the members whom `exclude_starter` keeps from approving.
          items: {type: string}
        escalate:
          type: [object, "null"]
          required: [to, at, escalated]
          properties:
            to: {type: array, items: {type: string}}
            at: {$ref: "#/components/schemas/Time"}
            escalated: {type: boolean}
        revision:
          type: integer
          description: Rises from 0 with each change to the action, or to inputs that had been given.
        changes:
          type: array
          description: Oldest first.
          items: {$ref: "#/components/schemas/ApprovalChange"}
        created_at: {$ref: "#/components/schemas/Time"}
        expires_at: {$ref: "#/components/schemas/OptionalTime"}
        decided_by: {$ref: "#/components/schemas/OptionalText"}
        decided_at: {$ref: "#/components/schemas/OptionalTime"}
        comment: {$ref: "#/components/schemas/OptionalText"}

    Check:
      type: object
      required:
        [id, automation, outcome, summary, findings, question, answer, done, run_id, reason,
         cost_usd, created_at, ended_at]
      properties:
        id: {type: string, description: It also names its conversation under `/v1/runs`.}
        automation: {type: string}
        outcome: {enum: [running, quiet, acted, asked, failed]}
        summary: {type: string}
        findings: {description: "As the model gave them, usually a list of texts."}
        question: {$ref: "#/components/schemas/OptionalText"}
        answer: {anyOf: [{$ref: "#/components/schemas/ApprovalStatus"}, {type: "null"}]}
        done: {type: boolean, description: It found `done_when` to be true.}
        run_id: {$ref: "#/components/schemas/OptionalText", description: The run that it began.}
        reason:
          $ref: "#/components/schemas/OptionalText"
          description: Why it failed, or why it began no run.
        cost_usd: {$ref: "#/components/schemas/Dollars"}
        created_at: {$ref: "#/components/schemas/Time"}
        ended_at: {$ref: "#/components/schemas/OptionalTime"}
    WatcherMessage:
      allOf: [{$ref: "#/components/schemas/Check"}]
      required: [text, author, busy, reply]
      properties:
        text: {type: string}
        author: {type: string}
        busy: {const: false}
        reply: {$ref: "#/components/schemas/OptionalText"}
    WatcherBusy:
      type: object
      required: [automation, busy, reply, run_id]
      properties:
        automation: {type: string}
        busy: {const: true}
        reply: {type: string, description: What it is busy with.}
        run_id: {type: "null"}
    Note:
      type: object
      required: [id, text, created_at]
      properties:
        id: {type: string}
        text: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}

    ThreadSettings:
      type: object
      properties:
        title: {type: string, description: The first message by default.}
        text: {$ref: "#/components/schemas/MessageText"}
        shared: {type: boolean, default: false}
        model: {type: string, default: default}
        tools: {$ref: "#/components/schemas/Texts"}
        sandbox: {$ref: "#/components/schemas/Sandbox"}
        autonomy: {$ref: "#/components/schemas/Autonomy"}
        guardrails: {type: array, items: {$ref: "#/components/schemas/Guardrail"}}
        budget: {$ref: "#/components/schemas/Budget", description: For each reply; no `daily_usd`.}
    ThreadFields:
      type: object
      properties:
        title: {type: string}
        shared: {type: boolean}
        archived: {type: boolean}
    Thread:
      allOf: [{$ref: "#/components/schemas/ThreadFields"}]
      required:
        [id, title, automation, created_by, shared, archived, status, last_run_id, pull_requests,
         cost_usd, cost_by_automation, created_at, updated_at]
      properties:
        id: {type: string}
        automation: {$ref: "#/components/schemas/OptionalText", description: Which one made it.}
        created_by: {type: string}
        status: {enum: [idle, running]}
        last_run_id: {$ref: "#/components/schemas/OptionalText"}
        pull_requests: {type: array, items: {type: string}}
        cost_usd: {$ref: "#/components/schemas/Dollars"}
        cost_by_automation:
          type: array
          items:
            type: object
            required: [automation, cost_usd]
            properties:
              automation: {$ref: "#/components/schemas/OwningAutomation"}
              cost_usd: {$ref: "#/components/schemas/Dollars"}
        created_at: {$ref: "#/components/schemas/Time"}
        updated_at: {$ref: "#/components/schemas/Time"}
    NewThread:
      allOf: [{$ref: "#/components/schemas/Thread"}]
      required: [run_id, warnings]
      properties:
        run_id: {$ref: "#/components/schemas/OptionalText", description: The reply to `text`.}
        warnings: {$ref: "#/components/schemas/Findings"}
    ThreadMessage:
      type: object
      required: [role, author, text, run_id, created_at]
      properties:
        role: {enum: [user, assistant]}
        author: {$ref: "#/components/schemas/OptionalText"}
        text: {type: string}
        run_id: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}

    Subscription:
      allOf:
        - $ref: "#/components/schemas/SubscriptionDefinition"
        - $ref: "#/components/schemas/Saved"
    Dispatch:
      type: object
      required:
        [id, type, status, attempts, last_status, error, created_at, last_attempt_at,
         next_attempt_at, body]
      properties:
        id: {type: string}
        type: {type: string, description: "The event's, or a method of Slack's API."}
        status: {enum: [pending, delivered, failed]}
        attempts: {type: integer}
        last_status: {type: [integer, "null"], description: Of the receiver's last reply.}
        error: {$ref: "#/components/schemas/OptionalText"}
        created_at: {$ref: "#/components/schemas/Time"}
        last_attempt_at: {$ref: "#/components/schemas/OptionalTime"}
        next_attempt_at: {$ref: "#/components/schemas/OptionalTime"}
        body: {type: object, description: "An event is `{type, timestamp, depth, data}`."}

    FilterResult:
      type: object
      required: [matches, decided, reason, warnings]
      properties:
        matches: {type: boolean}
        decided:
          type: boolean
          description: False if an ordering test met a value with no order. It then does not match.
        reason: {$ref: "#/components/schemas/OptionalText"}
        warnings: {$ref: "#/components/schemas/Findings"}
    Preview:
      type: object
      required: [times, description]
      properties:
        times: {type: array, items: {$ref: "#/components/schemas/Time"}}
        description: {type: string}
    Preset:
      type: object
      required: [name, cron, description]
      properties:
        name: {type: string}
        cron: {type: string}
        description: {type: string}
    Traffic:
      type: object
      required: [mailbox, messages, messages_per_second]
      properties:
        mailbox: {type: integer, description: Messages that wait for their decision.}
        messages: {type: integer, description: Decided so far.}
        messages_per_second: {type: integer}
    Node:
      allOf: [{$ref: "#/components/schemas/Traffic"}]
      required: [id, address, url, version, state, self, started_at, shards, actors, calls, commits,
                 memory_bytes]
      properties:
        id: {type: string}
        address: {$ref: "#/components/schemas/OptionalText", description: Where nodes reach it.}
        url: {$ref: "#/components/schemas/OptionalText"}
        version: {$ref: "#/components/schemas/OptionalText"}
        state: {enum: [ready, draining, drained, unreachable, safe]}
        self: {type: boolean, description: Whether it answered this request.}
        started_at: {$ref: "#/components/schemas/OptionalTime"}
        shards: {type: integer}
        actors: {type: integer}
        calls: {type: integer, description: In flight.}
        commits: {type: integer, description: Synced writes since it started.}
        memory_bytes: {type: integer}
    Shard:
      allOf: [{$ref: "#/components/schemas/Traffic"}]
      required: [shard, node, epoch, state, actors, calls]
      properties:
        shard: {type: integer}
        node: {$ref: "#/components/schemas/OptionalText"}
        epoch: {type: integer, description: Rises each time that a node takes it.}
        state: {enum: [serving, draining, unowned, unreachable]}
        actors: {type: integer}
        calls: {type: integer}
    ActorKind: {enum: [automation, run, watcher, workspace, ledger, courier]}
    Actor:
      allOf: [{$ref: "#/components/schemas/Traffic"}]
      required: [id, kind, name, node, shard, state, since]
      properties:
        id: {type: string}
        kind: {$ref: "#/components/schemas/ActorKind"}
        name: {type: string, description: For people.}
        node: {$ref: "#/components/schemas/OptionalText"}
        shard: {type: integer}
        state: {enum: [passive, idle, deciding, reading, calling]}
        since: {$ref: "#/components/schemas/OptionalTime"}
    InspectedActor:
      allOf: [{$ref: "#/components/schemas/Actor"}]
      required: [stored]
      properties:
        stored: {type: [object, "null"], description: Its fields depend on the kind.}
    TracedMessage:
      type: object
      required: [number, time, message, status, rows, bytes, effects, took_us]
      properties:
        number: {type: integer, description: "Rises, with gaps."}
        time: {$ref: "#/components/schemas/Time"}
        message: {type: string, description: "Its kind, and none of its data."}
        status: {type: integer}
        rows: {type: integer, description: Written or erased.}
        bytes: {type: integer}
        effects: {type: array, items: {type: string}}
        took_us: {type: integer}
    Timer:
      type: object
      required: [shard, due_at, kind, subject, name]
      properties:
        shard: {type: integer}
        due_at: {$ref: "#/components/schemas/OptionalTime"}
        kind: {type: string}
        subject: {type: string, description: The id of the actor that it goes to.}
        name: {type: string, description: That actor's name.}
    Letter:
      type: object
      required: [shard, kind, from, to]
      properties:
        shard: {type: integer}
        kind:
          type: string
          examples: [reserve, settle, start_child, child_answered, child_reported, lend, stop_child]
        from: {type: string, description: An actor's id.}
        to: {type: string, description: An actor's id.}
