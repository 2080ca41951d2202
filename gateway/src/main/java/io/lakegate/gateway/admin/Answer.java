package io.lakegate.gateway.admin;

import io.lakegate.protocol.SqlException;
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

    static Answer of(SqlException failure) {
        return switch (failure.state()) {
            case INSUFFICIENT_PRIVILEGE ->
                error(HttpResponseStatus.UNAUTHORIZED, "send the admin token as Authorization: Bearer TOKEN");
            case UNDEFINED_OBJECT -> error(HttpResponseStatus.NOT_FOUND, failure.getMessage());
            case CONFIG_FILE_ERROR -> error(HttpResponseStatus.BAD_REQUEST, failure.getMessage());
            case OBJECT_IN_USE, OBJECT_NOT_IN_PREREQUISITE_STATE, INVALID_CATALOG_NAME ->
                error(HttpResponseStatus.CONFLICT, failure.getMessage());
            default -> error(HttpResponseStatus.SERVICE_UNAVAILABLE, failure.getMessage());
        };
    }
}
