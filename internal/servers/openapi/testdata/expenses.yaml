openapi: 3.0.3
info:
  title: Expenses
  description: Submit and track expense claims.
  version: "1"
servers:
  - url: https://{region}.expenses.example/v1
    variables:
      region: {default: eu}
paths:
  /claims:
    get:
      operationId: listClaims
      summary: List my claims, newest first.
      tags: [claims]
      parameters:
        - {name: status, in: query, description: only claims in this state, schema: {type: string, enum: [open, paid]}}
        - {name: limit, in: query, description: how many, schema: {type: integer, default: 20}}
    post:
      operationId: submitClaim
      summary: Submit a claim for approval.
      tags: [claims]
      requestBody:
        required: true
        content:
          application/xml: {schema: {type: string}}
          application/json: {schema: {$ref: "#/components/schemas/Claim"}}
  /claims/{id}:
    parameters:
      - {name: id, in: path, required: true, description: the claim's number, schema: {type: integer}}
    get:
      operationId: getClaim
      summary: Read one claim.
      tags: [claims]
    delete:
      operationId: withdrawClaim
      summary: Withdraw a claim that is not yet paid.
      tags: [claims]
  /policy:
    get:
      tags: [policy]
components:
  schemas:
    Claim:
      type: object
      required: [id, amount]
      properties:
        id: {type: integer, readOnly: true}
        amount: {type: number, minimum: 0, exclusiveMinimum: true, description: in yuan}
        note: {type: string, nullable: true, description: what it was for}
        parts:
          type: array
          description: the claims that make up this one
          items: {$ref: "#/components/schemas/Claim"}
