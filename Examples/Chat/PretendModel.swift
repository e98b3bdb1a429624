import Errand
import ErrandTesting
import Foundation

/// A pretend server whose answers are fixed, and chosen by the prompt.
enum PretendModel {
    static func reply(to request: RecordedRequest) -> ScriptedReply {
        guard request.headers["X-Api-Key"] == "example-key" else {
            return .json(#"{"type":"authentication","message":"Unknown key"}"#, status: 401)
        }
        switch (request.method, request.path) {
        case (.post, "/v1/files"): return .json(#"{"id":"file-1"}"#, status: 201)
        case (.post, "/v1/answers"): return answer((try? JSON(parsing: request.body)) ?? [:])
        default: return .json(#"{"type":"not_found","message":"No such path"}"#, status: 404)
        }
    }

    private static func answer(_ prompt: JSON) -> ScriptedReply {
        switch prompt["text"].string ?? "" {
        case "":
            return .json(#"{"type":"invalid_request","message":"Empty prompt"}"#, status: 400)
        case "Write a novel":
            let failure = event("error", #"{"type":"overloaded","message":"Try later"}"#)
            return stream(deltas("It was", " a dark") + [failure])
        case "Count to five":
            return stream(deltas("One,", " two,"))
        default:
            let file = prompt["file_ids"][0].string ?? "nothing"
            return stream(deltas("I have", " read", " \(file).") + [event("done", "{}")])
        }
    }

    private static func deltas(_ texts: String...) -> [String] {
        [event("ping", "{}")] + texts.map { event("delta", #"{"text":"\#($0)"}"#) }
    }

    private static func event(_ name: String, _ data: String) -> String {
        "event: \(name)\ndata: \(data)\n\n"
    }

    private static func stream(_ events: [String]) -> ScriptedReply {
        ScriptedReply(headers: ["Content-Type": "text/event-stream"]) { index in
            index < events.count ? Data(events[index].utf8) : nil
        }
    }
}
