<configuration>
  <!-- Standard output is for what a command prints, which scripts read. -->
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %msg%replace( %kvp){'^ $', ''}%n</pattern>
    </encoder>
  </appender>
  <logger name="io.lakegate" level="${LAKEGATE_LOG_LEVEL:-INFO}"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
