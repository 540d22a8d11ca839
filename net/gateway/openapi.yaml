openapi: 3.1.0
info:
  title: Reeve
  version: "1"
  description: >-
    Automations, their triggers, their runs and the approvals that they wait for. Clients must
    tolerate new fields and new enum values. A value that is absent is null.
security:
  - apiKey: []

paths:
  /:
    get:
      operationId: getRoot
      summary: Say where the API is
      tags: [server]
      security: []
      responses:
        "200":
          description: Pointers to the API.
          content: {application/json: {schema: {type: object}}}
  /healthz:
    get:
      operationId: getHealth
      summary: Check that the process is alive
      tags: [server]
      security: []
      responses:
        "200": {$ref: "#/components/responses/Health"}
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
        default: {$ref: "#/components/responses/Problem"}
  /hooks/{secret}:
    post:
      operationId: deliverToUrl
      summary: Deliver a webhook to its secret URL
      description: An unknown URL is 404, and a bad signature is 401.
      tags: [webhooks]
      security: []
      parameters:
        - {name: secret, in: path, required: true, schema: {type: string}}
      requestBody: {$ref: "#/components/requestBodies/Payload"}
      responses:
        "200": {$ref: "#/components/responses/Delivered"}
        default: {$ref: "#/components/responses/Problem"}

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
                properties: {items: {items: {$ref: "#/components/schemas/Automation"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/automations/{name}:
    parameters:
      - $ref: "#/components/parameters/name"
    put:
      operationId: putAutomation
      summary: Create or change an automation
      tags: [automations]
      parameters:
        - $ref: "#/components/parameters/dryRun"
        - $ref: "#/components/parameters/ifMatch"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/AutomationDefinition"}}
          application/yaml: {schema: {$ref: "#/components/schemas/AutomationDefinition"}}
      responses:
        "200": {$ref: "#/components/responses/Automation"}
        "201": {$ref: "#/components/responses/Automation"}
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
      summary: Let a paused automation start runs again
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
                properties: {items: {items: {$ref: "#/components/schemas/Version"}}}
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
                properties: {items: {items: {$ref: "#/components/schemas/DeliverySummary"}}}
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
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody: {$ref: "#/components/requestBodies/Payload"}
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
      responses:
        "200":
          description: The delivery.
          content: {application/json: {schema: {$ref: "#/components/schemas/Delivery"}}}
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
        - $ref: "#/components/parameters/idempotencyKey"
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
                properties: {items: {items: {$ref: "#/components/schemas/RunSummary"}}}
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
      description: Without `wait` the status is 200 whether or not the run has ended.
      tags: [runs]
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/wait"
      responses:
        "200": {$ref: "#/components/responses/Run"}
        "202": {$ref: "#/components/responses/UnfinishedRun"}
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
      responses:
        "200":
          description: A page of entries.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties: {items: {items: {$ref: "#/components/schemas/TranscriptEntry"}}}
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
      responses:
        "200":
          description: >-
            One event for each entry. `id` is its `seq`, `event` its `type`, and `data` the entry as
            JSON. The stream closes after `run_finished`.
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
      responses:
        "200": {$ref: "#/components/responses/Run"}
        "202": {$ref: "#/components/responses/UnfinishedRun"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}/retry:
    post:
      operationId: retryRun
      summary: Start a new run on the current version, reusing finished steps
      description: >-
        409 if the run has not ended, if it succeeded and there is no `from_step`, or if a finished
        write would be repeated without `repeat_writes`.
      tags: [runs]
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                from_step: {type: string, description: Run this step and all later ones again.}
                repeat_writes: {type: boolean, default: false}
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
        - {name: run, in: query, description: A run's id., schema: {type: string}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of approvals.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties: {items: {items: {$ref: "#/components/schemas/Approval"}}}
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
      summary: Approve, and let the run go on
      description: 409 if it is no longer pending, and 403 if the caller is not an approver.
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
      responses:
        "200": {$ref: "#/components/responses/Approval"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/approvals/{id}/reject:
    post:
      operationId: reject
      summary: Reject, and end the run as cancelled
      description: 409 if it is no longer pending, and 403 if the caller is not an approver.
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
              properties: {comment: {type: string}}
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
                properties: {items: {items: {$ref: "#/components/schemas/Model"}}}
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
        - $ref: "#/components/parameters/ifMatch"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/ModelDefinition"}}
          application/yaml: {schema: {$ref: "#/components/schemas/ModelDefinition"}}
      responses:
        "200": {$ref: "#/components/responses/Model"}
        "201": {$ref: "#/components/responses/Model"}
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
      responses:
        "204": {description: It is gone.}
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
                properties: {items: {items: {$ref: "#/components/schemas/Secret"}}}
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
        - $ref: "#/components/parameters/ifMatch"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/SecretDefinition"}}
          application/yaml: {schema: {$ref: "#/components/schemas/SecretDefinition"}}
      responses:
        "200": {$ref: "#/components/responses/Secret"}
        "201": {$ref: "#/components/responses/Secret"}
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
      responses:
        "204": {description: It is gone.}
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
                properties: {items: {items: {$ref: "#/components/schemas/Preset"}}}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    apiKey: {type: http, scheme: bearer, description: An API key.}
    webhookToken: {type: http, scheme: bearer, description: One automation's webhook token.}

  parameters:
    name: {name: name, in: path, required: true, schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: string}}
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
    dryRun:
      name: dry_run
      in: query
      description: Check the definition and answer as usual, but save nothing.
      schema: {type: boolean, default: false}
    ifMatch:
      name: If-Match
      in: header
      description: The ETag that was read. If the version has changed since, the reply is 412.
      schema: {type: string}
    idempotencyKey:
      name: Idempotency-Key
      in: header
      description: For seven days, the same request names the same resource; another body is 409.
      schema: {type: string}

  headers:
    ETag: {description: The version in double quotes., schema: {type: string}}

  requestBodies:
    Payload:
      description: >-
        JSON of any shape, a form, multipart fields or text, plain or gzipped. An empty body is `{}`.
      content:
        application/json: {schema: {}}
        application/x-www-form-urlencoded: {schema: {type: object}}
        multipart/form-data: {schema: {type: object}}
        text/plain: {schema: {type: string}}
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
    Health:
      description: All is well.
      content:
        application/json:
          schema: {type: object, required: [status], properties: {status: {const: ok}}}
    Accepted:
      description: Accepted.
      content:
        application/json:
          schema: {type: object, required: [accepted], properties: {accepted: {const: true}}}
    Delivered:
      description: Accepted, or the answer to a sender's handshake.
      headers:
        webhook-challenge-response:
          description: The answer to a Standard Webhooks challenge.
          schema: {type: string}
      content:
        application/json:
          schema:
            type: object
            properties: {accepted: {const: true}, challenge: {type: string}}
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
    Secret:
      description: The secret, without its value.
      headers: {ETag: {$ref: "#/components/headers/ETag"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Secret"}}}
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
    Duration: {type: string, examples: [90s, 1h30m, 7d]}
    Dollars: {type: number, minimum: 0}
    Headers: {type: object, additionalProperties: {type: string}}
    Credential:
      type: string
      description: >-
        The text itself, or `{{ secrets.NAME }}`. The text is shown as eight asterisks, and saving
        those back keeps it.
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
    Saved:
      type: object
      required: [name, version, created_at, updated_at]
      properties:
        name: {type: string}
        version: {type: integer, minimum: 1}
        created_at: {$ref: "#/components/schemas/Time"}
        updated_at: {$ref: "#/components/schemas/Time"}
        warnings: {$ref: "#/components/schemas/Findings", description: Only in the reply to a PUT.}

    AutomationDefinition:
      type: object
      properties:
        kind: {const: automation}
        name: {type: string, pattern: "^[a-z0-9-]+$"}
        title: {type: string}
        description: {type: string}
        run_title: {type: string, description: A template.}
        enabled: {type: boolean, default: true}
        stimulus: {$ref: "#/components/schemas/Stimulus"}
        steps: {type: array, maxItems: 500, items: {$ref: "#/components/schemas/Step"}}
        prompt: {type: string, description: One agent step in place of `steps`.}
        model: {type: string, description: The model for `prompt`.}
        output: {description: Any JSON with templates. By default the last step's output.}
        autonomy:
          type: object
          propertyNames: {$ref: "#/components/schemas/ActionClass"}
          additionalProperties: {enum: [auto, ask, deny]}
        concurrency:
          type: object
          properties:
            limit: {type: integer, minimum: 1}
            key: {type: string, description: A template.}
            on_limit: {enum: [queue, skip, cancel_previous], default: queue}
        debounce:
          type: object
          required: [for]
          properties:
            for: {$ref: "#/components/schemas/Duration"}
            key: {type: string, description: A template.}
        retention: {$ref: "#/components/schemas/Duration"}
    Stimulus:
      type: object
      properties:
        type: {$ref: "#/components/schemas/TriggerType", default: on_demand}
        inputs:
          type: object
          additionalProperties:
            type: object
            properties:
              type: {enum: [string, number, integer, boolean, object, array]}
              required: {type: boolean}
              default: {}
        cron: {type: string}
        timezone: {type: string, default: UTC}
        every: {$ref: "#/components/schemas/Duration"}
        missed: {enum: [latest, skip, all], default: latest}
        interval: {$ref: "#/components/schemas/Duration"}
        filter: {type: string}
        sender: {enum: [github, gitlab, linear, stripe, slack, plain_com, standard_webhooks]}
        signing_secret: {$ref: "#/components/schemas/Credential"}
        events: {type: array, items: {type: string}}
        dedupe_by: {type: string, description: A path in the payload.}
        dedupe_window: {$ref: "#/components/schemas/Duration", default: 30d}
        body_dedupe_window: {$ref: "#/components/schemas/Duration", default: 24h}
    TriggerType: {enum: [on_demand, webhook, schedule, continuous]}
    ActionClass: {enum: [read, sandbox, write, destructive, payment]}
    Step:
      type: object
      description: Has one of `set`, `http`, `agent`, `wait`, `each` and `fail`, or only `approval`.
      required: [id]
      properties:
        id: {type: string}
        if: {type: string, description: A filter.}
        approval:
          type: [boolean, object]
          properties:
            message: {type: string}
            approvers: {type: array, items: {type: string}}
            expires_after: {$ref: "#/components/schemas/Duration"}
        timeout: {$ref: "#/components/schemas/Duration"}
        retry:
          type: object
          properties:
            attempts: {type: integer, minimum: 1}
            backoff: {$ref: "#/components/schemas/Duration"}
        idempotent: {type: boolean}
        on_interrupt: {enum: [retry, fail, ask]}
        on_error: {enum: [fail, continue]}
        set: {description: Any JSON with templates.}
        http: {$ref: "#/components/schemas/HttpStep"}
        agent:
          type: object
          required: [prompt]
          properties:
            prompt: {type: string}
            model: {type: string, default: default}
            max_turns: {type: integer, default: 50}
            output_schema: {type: object}
        wait:
          type: object
          properties:
            for: {type: string}
            until: {type: string}
            event: {type: string}
            filter: {type: string}
        each:
          type: object
          required: [items, steps]
          properties:
            items: {type: [string, array]}
            steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
            concurrency: {type: integer, minimum: 1, maximum: 100, default: 1}
        fail: {type: string}
    HttpStep:
      type: object
      required: [url]
      properties:
        method: {type: string}
        url: {type: string}
        headers: {type: object}
        query: {}
        json: {}
        form: {}
        multipart: {}
        body: {}
        accept: {type: array, items: {type: integer}}
        paginate:
          type: object
          properties:
            items: {type: string}
            next: {type: string}
            param: {type: string}
            while: {type: string}
            max_pages: {type: integer, default: 100}
        class: {$ref: "#/components/schemas/ActionClass"}
        cost_usd: {$ref: "#/components/schemas/Dollars"}
    Automation:
      allOf:
        - $ref: "#/components/schemas/AutomationDefinition"
        - $ref: "#/components/schemas/Saved"
      required: [id, title, enabled, stimulus, state, next_run_at, last_run, created_by, stats]
      properties:
        id: {type: string}
        state: {enum: [active, paused]}
        next_run_at: {$ref: "#/components/schemas/OptionalTime"}
        last_run: {anyOf: [{$ref: "#/components/schemas/RunSummary"}, {type: "null"}]}
        created_by: {type: string}
        stats:
          type: object
          description: The cost is for all time, and the rest for the last seven days.
          required: [cost_usd, runs, success_rate, quiet_checks]
          properties:
            cost_usd: {$ref: "#/components/schemas/Dollars"}
            runs: {type: integer}
            success_rate: {type: [number, "null"], minimum: 0, maximum: 1}
            quiet_checks: {type: integer}
    Version:
      type: object
      required: [version, created_at, created_by, definition]
      properties:
        version: {type: integer}
        created_at: {$ref: "#/components/schemas/Time"}
        created_by: {type: string}
        definition: {$ref: "#/components/schemas/AutomationDefinition"}

    ModelDefinition:
      type: object
      required: [base_url, model, price]
      properties:
        kind: {const: model}
        name: {type: string}
        api: {enum: [openai_chat]}
        base_url: {type: string}
        model: {type: string}
        api_key: {$ref: "#/components/schemas/Credential"}
        price:
          type: object
          description: For a million tokens.
          required: [input, output]
          properties:
            input: {$ref: "#/components/schemas/Dollars"}
            output: {$ref: "#/components/schemas/Dollars"}
            cached_input: {$ref: "#/components/schemas/Dollars"}
            cache_write: {$ref: "#/components/schemas/Dollars"}
        max_output_tokens: {type: integer, default: 4096}
        context_tokens: {type: integer, default: 128000}
    Model:
      allOf:
        - $ref: "#/components/schemas/ModelDefinition"
        - $ref: "#/components/schemas/Saved"
    SecretDefinition:
      type: object
      properties:
        value: {type: string}
        shared: {type: boolean, default: false}
    Secret:
      allOf: [{$ref: "#/components/schemas/Saved"}]
      required: [shared]
      properties:
        shared: {type: boolean}

    Webhook:
      type: object
      required: [endpoint, token, url, curl]
      properties:
        endpoint: {type: string, description: Where to post with the token.}
        token: {type: string}
        url: {type: string, description: The secret URL; it needs no token.}
        curl: {type: string, description: A command that sends a delivery.}
    Outcome:
      enum: [started, filtered, duplicate, paused, bad_signature, bad_body, skipped, debounced]
    DeliverySummary:
      type: object
      required:
        [id, automation, type, time, outcome, reason, run_id, event, delivery_id, replayable]
      properties:
        id: {type: string}
        automation: {type: string}
        type: {enum: [webhook, schedule, continuous, replay]}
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
        headers: {anyOf: [{$ref: "#/components/schemas/Headers"}, {type: "null"}]}

    RunStatus:
      enum:
        [queued, running, awaiting_approval, waiting, succeeded, failed, pending_cancel, cancelled]
    RunError:
      type: [object, "null"]
      required: [cause, message, step]
      properties:
        cause:
          enum:
            [step_error, agent_reported, max_turns, timeout, denied, no_prompt, not_configured,
             provider_limit, provider_auth, provider_error, interrupted, cancelled, rejected,
             approval_expired]
        message: {type: string}
        step: {$ref: "#/components/schemas/OptionalText"}
    RunSummary:
      type: object
      required:
        [id, automation, version, title, status, trigger, error, cost_usd, thread_id, retry_of,
         created_at, started_at, ended_at]
      properties:
        id: {type: string}
        automation: {type: string}
        version: {type: integer}
        title: {type: string}
        status: {$ref: "#/components/schemas/RunStatus"}
        trigger:
          type: object
          required: [type, time, event, delivery_id]
          properties:
            type: {$ref: "#/components/schemas/TriggerType"}
            time: {$ref: "#/components/schemas/Time", description: The slot or else the receipt.}
            event: {$ref: "#/components/schemas/OptionalText"}
            delivery_id: {$ref: "#/components/schemas/OptionalText", description: The sender's id.}
            headers: {$ref: "#/components/schemas/Headers", description: Not in lists.}
        error: {$ref: "#/components/schemas/RunError"}
        cost_usd: {$ref: "#/components/schemas/Dollars"}
        thread_id: {$ref: "#/components/schemas/OptionalText"}
        retry_of: {$ref: "#/components/schemas/OptionalText"}
        created_at: {$ref: "#/components/schemas/Time"}
        started_at: {$ref: "#/components/schemas/OptionalTime"}
        ended_at: {$ref: "#/components/schemas/OptionalTime"}
    Run:
      allOf: [{$ref: "#/components/schemas/RunSummary"}]
      required: [stimulus, output, steps]
      properties:
        stimulus: {}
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
    StepState:
      type: object
      required: [id, status, attempts, output, error, cost_usd, started_at, ended_at]
      properties:
        id: {type: string}
        status:
          enum: [running, awaiting_approval, waiting, succeeded, failed, skipped, cancelled]
        attempts: {type: integer}
        output: {}
        error: {$ref: "#/components/schemas/OptionalText"}
        errors: {type: [array, "null"], description: The failed items of an `each`.}
        approval: {type: [object, "null"]}
        outcome_unknown: {type: boolean}
        cost_usd: {$ref: "#/components/schemas/Dollars"}
        started_at: {$ref: "#/components/schemas/OptionalTime"}
        ended_at: {$ref: "#/components/schemas/OptionalTime"}
    TranscriptEntry:
      type: object
      description: The other fields depend on `type`.
      required: [seq, time, type, step]
      additionalProperties: true
      properties:
        seq: {type: integer}
        time: {$ref: "#/components/schemas/Time"}
        type:
          enum:
            [run_queued, run_started, step_started, step_finished, prompt, reasoning, answer, call,
             result, retry, verdict, approval_requested, decision, charge, waiting, event,
             cancel_requested, run_finished]
        step: {$ref: "#/components/schemas/OptionalText", examples: ["loop[3].send"]}

    ApprovalStatus: {enum: [pending, approved, rejected, expired, cancelled]}
    Approval:
      type: object
      required:
        [id, run_id, automation, run_title, step, status, kind, message, action, approvers,
         created_at, expires_at, decided_by, decided_at, comment]
      properties:
        id: {type: string}
        run_id: {type: string}
        automation: {type: string}
        run_title: {type: string}
        step: {type: string}
        status: {$ref: "#/components/schemas/ApprovalStatus"}
        kind: {enum: [step, in_doubt]}
        message: {type: string}
        action:
          type: object
          description: What will run, with its templates rendered. Other fields depend on `type`.
          required: [type]
          additionalProperties: true
          properties:
            type: {enum: [http, agent, each, set, gate, wait, fail]}
        approvers: {type: array, items: {type: string}}
        created_at: {$ref: "#/components/schemas/Time"}
        expires_at: {$ref: "#/components/schemas/OptionalTime"}
        decided_by: {$ref: "#/components/schemas/OptionalText"}
        decided_at: {$ref: "#/components/schemas/OptionalTime"}
        comment: {$ref: "#/components/schemas/OptionalText"}

    FilterResult:
      type: object
      required: [matches, reason, warnings]
      properties:
        matches: {type: boolean}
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
