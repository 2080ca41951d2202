{{/* Short enough for "-admin" to follow. */}}
{{- define "lakegate.name" -}}
{{ ternary .Release.Name (print .Release.Name "-lakegate") (contains "lakegate" .Release.Name) | trunc 57 | trimSuffix "-" }}
{{- end }}

{{- define "lakegate.selector" -}}
app.kubernetes.io/name: lakegate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "lakegate.labels" -}}
{{ include "lakegate.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}
