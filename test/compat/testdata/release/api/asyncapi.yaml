asyncapi: 3.0.0
info:
  title: Sluice
  version: "1"
  description: >-
    CloudEvents 1.0 on Kafka, delivered at least once. Sluice writes structured JSON, and reads structured or
    binary mode. Addresses have the default topic prefix. Within v1 fields are only added, so ignore unknown ones.
defaultContentType: application/cloudevents+json
channels:
  import-requested:
    address: sluice.import-requested
    description: Asks for an import. Key it by source, which keeps one sender's requests in order.
    messages:
      event:
        name: sluice.import-requested.v1
        payload: {$ref: "schemas/import-requested.v1.json"}
        bindings: {kafka: {key: {type: string, description: "The event's source"}}}
  config-changed:
    address: sluice.config-changed
    description: One published revision of a namespace, sent after its commit and in revision order.
    messages:
      event:
        name: sluice.config-changed.v1
        payload: {$ref: "schemas/config-changed.v1.json"}
        bindings: {kafka: {key: {type: string, description: "app/env"}}}
  import-completed:
    address: sluice.import-completed
    description: An import has settled. An applied preview settles twice, under different event ids.
    messages:
      event:
        name: sluice.import-completed.v1
        payload: {$ref: "schemas/import-completed.v1.json"}
        bindings: {kafka: {key: {type: string, description: "The request's source, or else the operator"}}}
  import-proposed:
    address: sluice.import-proposed
    description: An import waits for approval. It is sent again, under another event id, if it needs approving again.
    messages:
      event:
        name: sluice.import-proposed.v1
        payload: {$ref: "schemas/import-proposed.v1.json"}
        bindings: {kafka: {key: {type: string, description: "The request's source, or else the operator"}}}
  export-requested:
    address: sluice.export-requested
    description: Asks for an export task.
    messages:
      event:
        name: sluice.export-requested.v1
        payload: {$ref: "schemas/export-requested.v1.json"}
        bindings: {kafka: {key: {type: string, description: "The event's source"}}}
  export-completed:
    address: sluice.export-completed
    description: An export task has ended. Get the task from the API for its download URL.
    messages:
      event:
        name: sluice.export-completed.v1
        payload: {$ref: "schemas/export-completed.v1.json"}
        bindings: {kafka: {key: {type: string, description: "The request's source, or else the operator"}}}
  dead-letters:
    address: sluice.dead-letters
    description: Messages that could not be decoded, as they came, with the reason in headers.
    messages:
      event:
        contentType: application/octet-stream
operations:
  receive-import-requested:
    action: receive
    channel: {$ref: "#/channels/import-requested"}
  send-config-changed:
    action: send
    channel: {$ref: "#/channels/config-changed"}
  send-import-completed:
    action: send
    channel: {$ref: "#/channels/import-completed"}
  send-import-proposed:
    action: send
    channel: {$ref: "#/channels/import-proposed"}
  receive-export-requested:
    action: receive
    channel: {$ref: "#/channels/export-requested"}
  send-export-completed:
    action: send
    channel: {$ref: "#/channels/export-completed"}
  send-dead-letters:
    action: send
    channel: {$ref: "#/channels/dead-letters"}
