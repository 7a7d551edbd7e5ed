# Written by: toolgrant review everything --read echo,get-sum,get-structured-content
apiVersion: toolgrant/v1
kind: Review
metadata:
  name: everything
spec:
  connector: everything
  url: http://127.0.0.1:3001/mcp
  credentialRevision: "1"
  discovery: sha256:caf8954f1c1d6e5cd156544556d15c5da74c00975bd56cf0952410682b7aa0a1
  onChange: block
  tools:
    echo:
      effect: read
      accept:
        - text
      digest: sha256:99334395706a84865418ecbf36066cd4129006a52808b0aeb067fc048e5fc5e5
      definition:
        title: Echo Tool
        description: Echoes back the input string
        inputSchema:
          type: object
          $schema: http://json-schema.org/draft-07/schema#
          properties:
            message:
              type: string
              description: Message to echo
          required:
            - message
        annotations:
          destructiveHint: false
          idempotentHint: true
          openWorldHint: false
          readOnlyHint: true
    get-structured-content:
      effect: read
      accept:
        - text
      digest: sha256:d6dfddbb9a4130a41977efc9b353d80bee49a3240e3b838ce852f64f804d4436
      definition:
        title: Get Structured Content Tool
        description: Returns structured content along with an output schema for client data validation
        inputSchema:
          type: object
          $schema: http://json-schema.org/draft-07/schema#
          properties:
            location:
              type: string
              description: Choose city
              enum:
                - New York
                - Chicago
                - Los Angeles
          required:
            - location
        outputSchema:
          type: object
          $schema: http://json-schema.org/draft-07/schema#
          additionalProperties: false
          properties:
            conditions:
              type: string
              description: Weather conditions description
            humidity:
              type: number
              description: Humidity percentage
            temperature:
              type: number
              description: Temperature in celsius
          required:
            - temperature
            - conditions
            - humidity
        annotations:
          destructiveHint: false
          idempotentHint: true
          openWorldHint: false
          readOnlyHint: true
    get-sum:
      effect: read
      accept:
        - text
      digest: sha256:4b6b32c65b09ece91bebe46b6ee15aba41756b43b289ae9708c9fac171c22d99
      definition:
        title: Get Sum Tool
        description: Returns the sum of two numbers
        inputSchema:
          type: object
          $schema: http://json-schema.org/draft-07/schema#
          properties:
            a:
              type: number
              description: First number
            b:
              type: number
              description: Second number
          required:
            - a
            - b
        annotations:
          destructiveHint: false
          idempotentHint: true
          openWorldHint: false
          readOnlyHint: true
