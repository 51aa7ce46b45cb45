internal import NTAG424
internal import NTAG424IO

/// The description of every route, as OpenAPI 3.1. scripts/check-gateway holds the server to it.
enum OpenAPI {
    static let document: JSON = JSON([
        "openapi": "3.1.0",
        "info": JSON([
            "title": "ntag424 serve", "version": "1", "description": "Verifies NTAG 424 DNA taps, each once.",
        ]),
        "paths": JSON([
            "/{path}": JSON(["get": tap, "head": look]), "/v1/auth": JSON(["get": authorize]),
            "/v1/verify": JSON(["post": verify]), "/v1/cards/{uid}": JSON(["get": card("showCard", "Show a card")]),
            "/v1/cards/{uid}/revoke": JSON(["post": card("revokeCard", "Refuse a card's taps", changes: true)]),
            "/v1/cards/{uid}/restore": JSON(["post": card("restoreCard", "Accept them again", changes: true)]),
            "/healthz": JSON(["get": health]), "/metrics": JSON(["get": metrics]),
            "/openapi.json": JSON(["get": itself]),
        ]),
        "components": JSON([
            "securitySchemes": JSON(["token": JSON(["type": "http", "scheme": "bearer"])]), "schemas": Schema.named,
        ]),
    ])

    private static let outage: JSON = failure("The registry is out of reach")
    private static let unauthorized: JSON = failure("The bearer token is missing or wrong")
    private static let tooLarge: JSON = failure("The body is over 1 MiB")
    private static let needsToken: JSON = [JSON(["token": JSON.array([])])].json
    private static let tappedPath: JSON = parameter("path", in: "path", "The tapped URL's path, followed by its query")

    private static let tap: JSON = JSON([
        "operationId": "tap", "summary": "Verify a tapped URL, and spend its tap", "parameters": [tappedPath],
        "responses": JSON([
            "200": page("Genuine, and now spent", Schema.status("valid")),
            "303": JSON([
                "description": "For a client that prefers HTML, if the server redirects",
                "headers": headers(["Location": "The product's page, with the verdict as a JWT in `tap`"]),
            ]),
            "403": page(
                "Refused, or a prefetch; or `tampered`: genuine and now spent, but its seal has been opened",
                Schema.status("refused", "tampered")),
            "409": page("Genuine, but spent before", Schema.status("replayed")),
            "503": page("The registry is out of reach", Schema.reference("Error")),
        ]),
    ])

    private static let look: JSON = JSON([
        "operationId": "look", "summary": "Verify nothing", "parameters": [tappedPath],
        "responses": JSON(["204": JSON(["description": "Nothing is spent"])]),
    ])

    private static let authorize: JSON = JSON([
        "operationId": "authorize", "summary": "Tell a proxy whether to let a tap through, and spend it",
        "parameters": [
            parameter("X-Forwarded-Uri", in: "header", "The tapped URL's path and query"),
            parameter("X-Forwarded-Method", in: "header", "HEAD and OPTIONS are refused, and spend nothing"),
        ],
        "responses": JSON([
            "200": JSON([
                "description": "Genuine, and now spent", "content": content(Schema.status("valid")),
                "headers": headers([
                    "NTAG424-UID": "14 hex digits", "NTAG424-Counter": "In decimal", "NTAG424-Keyset": "Its name",
                    "NTAG424-Label": "Percent-encoded; empty if the card has none",
                ]),
            ]),
            "403": response("Refused, replayed, tampered or a prefetch", Schema.reference("Denial")),
            "404": failure("The server was not started for forward authentication"),
            "503": response("The registry is out of reach", Schema.reference("Denial")),
        ]),
    ])

    private static let verify: JSON = JSON([
        "operationId": "verify", "summary": "Verify URLs under one commit", "security": needsToken,
        "parameters": [
            parameter(
                "Idempotency-Key", in: "header", "The same key and body get the first answer again for 24 hours",
                schema: JSON(["type": "string", "minLength": 1, "maxLength": KeptAnswers.keyLimit]))
        ],
        "requestBody": JSON(["required": true, "content": content(Schema.reference("URLs"))]),
        "responses": JSON([
            "200": response("A verdict for each URL, in order", Schema.reference("Results")),
            "400": failure("The body or the key is ill-formed"), "401": unauthorized, "413": tooLarge,
            "422": failure("The key was used with another body"), "503": outage,
        ]),
    ])

    private static let health: JSON = JSON([
        "operationId": "health", "summary": "Check that a commit goes through",
        "responses": JSON(["200": response("It does", Schema.status("ok")), "503": outage]),
    ])

    private static let metrics: JSON = JSON([
        "operationId": "metrics", "summary": "Give figures for Prometheus",
        "responses": JSON([
            "200": JSON(["description": "Also in an outage", "content": JSON(["text/plain": JSON([:])])])
        ]),
    ])

    private static let itself: JSON = JSON([
        "operationId": "openAPI", "summary": "Give this document",
        "responses": JSON(["200": response("OpenAPI 3.1", JSON(["type": "object"]))]),
    ])

    private static func card(_ name: String, _ summary: String, changes: Bool = false) -> JSON {
        JSON([
            "operationId": name, "summary": summary, "security": needsToken,
            "parameters": [parameter("uid", in: "path", "The card", schema: Schema.uid)],
            "requestBody": changes ? JSON(["content": content(Schema.reference("Reason"))]) : nil,
            "responses": JSON([
                "200": response("The card as it is now", Schema.reference("Card")),
                "400": changes ? failure("The body is no reason") : nil, "401": unauthorized,
                "404": failure("The registry has no such card"),
                "409": changes
                    ? failure("The card is neither active nor revoked, or another service still accepts it") : nil,
                "413": changes ? tooLarge : nil,
                "503": outage,
            ]),
        ])
    }

    private static func parameter(_ name: String, in place: String, _ description: String, schema: JSON = Schema.text)
        -> JSON
    {
        JSON(["name": name, "in": place, "required": place == "path", "description": description, "schema": schema])
    }

    private static func headers(_ descriptions: KeyValuePairs<String, String>) -> JSON {
        .object(descriptions.map { JSON.Member($0, JSON(["description": $1, "schema": Schema.text])) })
    }

    private static func content(_ schema: JSON) -> JSON { JSON(["application/json": JSON(["schema": schema])]) }

    private static func response(_ description: String, _ schema: JSON) -> JSON {
        JSON(["description": description, "content": content(schema)])
    }

    private static func failure(_ description: String) -> JSON { response(description, Schema.reference("Error")) }

    private static func page(_ description: String, _ schema: JSON) -> JSON {
        JSON([
            "description": description,
            "content": JSON.object(content(schema).members + JSON(["text/html": JSON([:])]).members),
        ])
    }
}

/// The JSON Schemas of the bodies.
private enum Schema {
    static let text: JSON = JSON(["type": "string"])
    static let uid: JSON = JSON(["type": "string", "pattern": "^[0-9A-Fa-f]{14}$", "examples": ["04A39493CC8680"]])
    private static let count: JSON = JSON(["type": "integer", "minimum": 0])
    private static let flag: JSON = JSON(["type": "boolean"])
    private static let time: JSON = JSON(["type": "string", "format": "date-time"])

    static let named: JSON = JSON([
        "URLs": object(["urls": list(text)], optional: ["dry_run": orNull(flag)]),
        "Results": object(["results": list(reference("Verdict"))]),
        "Verdict": object(
            ["line": count, "status": choice(TapStatus.allCases.map(\.rawValue)), "replay_checked": flag],
            optional: [
                "uid": orNull(uid), "counter": orNull(count), "keyset": text, "generation": count,
                "label": orNull(text),
                "previous_counter": orNull(count), "file_data": text, "tamper": text, "reason": text,
            ]),
        "Card": object(CardRecord.shownFields.map { ($0.name, schema(of: $0)) }),
        "Reason": JSON([
            "type": "object", "additionalProperties": false,
            "properties": JSON(["reason": orNull(JSON(["type": "string", "maxLength": CardRecord.textLimit]))]),
        ]),
        "Denial": object(["status": choice(["ERROR"]), "reason": text]),
        "Error": object(["status": choice(["error"]), "code": text, "message": text, "hint": text]),
    ])

    static func reference(_ name: String) -> JSON { JSON(["$ref": "#/components/schemas/\(name)"]) }

    static func status(_ values: String...) -> JSON { object(["status": choice(values)]) }

    private static func schema(of field: Field<CardRecord>) -> JSON {
        let value =
            switch field.kind {
            case .integer: count
            case .uid: uid
            case .time: time
            case .text, .blob: field.name == "state" ? choice(CardState.allCases.map(\.rawValue)) : text
            }
        return field.isOptional ? orNull(value) : value
    }

    private static func choice(_ values: [String]) -> JSON { JSON(["type": "string", "enum": values]) }

    private static func list(_ item: JSON) -> JSON { JSON(["type": "array", "items": item]) }

    private static func orNull(_ schema: JSON) -> JSON { JSON(["anyOf": [schema, JSON(["type": "null"])]]) }

    private static func object(_ required: KeyValuePairs<String, JSON>, optional: KeyValuePairs<String, JSON> = [:])
        -> JSON
    {
        object(required.map { $0 }, optional: optional.map { $0 })
    }

    private static func object(_ required: [(String, JSON)], optional: [(String, JSON)] = []) -> JSON {
        JSON([
            "type": "object", "required": required.map(\.0),
            "properties": JSON.object((required + optional).map { JSON.Member($0, $1) }),
        ])
    }
}
