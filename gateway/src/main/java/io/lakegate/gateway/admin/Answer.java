package io.lakegate.gateway.admin;

import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** What a route answers with. */
record Answer(HttpResponseStatus status, String contentType, String body) {
    static Answer json(HttpResponseStatus status, Object value) {
        return new Answer(status, "application/json", JsonMapper.shared().writeValueAsString(value));
    }

    static Answer error(HttpResponseStatus status, String message) {
        return json(status, Map.of("error", message));
    }
}
