{{/* lakegate.yaml: the value "config", with what the pod's layout decides. */}}
{{- define "lakegate.config" -}}
{{- include "lakegate.requireSharedLakes" .Values.config }}
{{- include "lakegate.requireNoSecrets" .Values.config }}
{{- $own := dict
      "listen" (dict "host" "0.0.0.0" "port" 5432)
      "admin" (dict "host" "0.0.0.0" "port" 8080 "token" "${file:secrets/admin-token}")
      "limits" (dict "drain_timeout" (printf "%ds" (int .Values.drainSeconds))) }}
{{- if .Values.tlsSecret }}
  {{- $_ := set $own "tls" (dict "cert" "tls/tls.crt" "key" "tls/tls.key") }}
{{- end }}
{{- range $block, $keys := $own }}
  {{- range $key, $_ := $keys }}
    {{- if hasKey (get $.Values.config $block | default dict) $key }}
      {{- fail (printf "config.%s.%s is set by the chart: remove it, and see values.yaml" $block $key) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- if hasKey .Values.config "data_dir" }}
  {{- fail "config.data_dir is set by the chart: remove it" }}
{{- end }}
{{- mergeOverwrite (deepCopy .Values.config) $own (dict "data_dir" "/var/lib/lakegate") | toYaml }}
{{- end }}

{{/* Each pod would otherwise have a lake of its own, and lose it. */}}
{{- define "lakegate.requireSharedLakes" -}}
{{- $named := .connections | default dict }}
{{- range $name, $tenant := .tenants }}
  {{- $blocks := dict }}
  {{- range $kind := list "catalog" "storage" }}
    {{- $given := get ($tenant | default dict) $kind | default dict }}
    {{- $_ := set $blocks $kind (merge (deepCopy $given) (get $named ($given.connection | default "") | default dict)) }}
  {{- end }}
  {{- if ne (toString $blocks.catalog.type) "motherduck" }}
    {{- if ne (toString $blocks.catalog.type) "postgres" }}
      {{- fail (printf "config.tenants.%s.catalog needs type: postgres, since the pods share no disk" $name) }}
    {{- end }}
    {{- if not (regexMatch "^[a-z0-9]+://" (toString $blocks.storage.path)) }}
      {{- fail (printf "config.tenants.%s.storage needs a path in an object store, since the pods share no disk" $name) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "lakegate.requireNoSecrets" -}}
{{- $advice := "would be readable in a ConfigMap: put it in the Secret, and write \"${file:secrets/KEY}\"" }}
{{- range $name, $user := .users }}
  {{- $given := get ($user | default dict) "password" }}
  {{- range $password := ternary $given (list $given) (kindIs "slice" $given) | toStrings }}
    {{- if and $password (not (contains "${" $password)) }}
      {{- fail (printf "config.users.%s.password %s" $name $advice) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- $lakes := list .connections .control .tenants | toJson }}
{{- range $key := list "password" "secret" "token" "session_token" "shared_key" "connection_string" }}
  {{- if regexMatch (printf `"%s":([0-9]|"([^"$]|\$[^{"])+\$?")` $key) $lakes }}
    {{- fail (printf "a value of \"%s\" in config %s" $key $advice) }}
  {{- end }}
{{- end }}
{{- end }}
