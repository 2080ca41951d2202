<configuration>
  <!-- Standard output is for what a command prints, which scripts read. -->
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder class="ch.qos.logback.core.encoder.LayoutWrappingEncoder">
      <charset>UTF-8</charset>
      <layout class="io.lakegate.gateway.log.LogLayout"/>
    </encoder>
  </appender>
  <logger name="io.lakegate" level="${LAKEGATE_LOG_LEVEL:-INFO}"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
