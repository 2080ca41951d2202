<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars that this folder's programs run with. It is no module of the build. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.lakegate</groupId>
  <artifactId>jvm-clients</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <properties>
    <pgjdbc>42.7.15</pgjdbc>
    <hikari>7.0.2</hikari>
    <hibernate>7.1.4.Final</hibernate>
    <flyway>13.13.0</flyway>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <version>${pgjdbc}</version>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <version>${hikari}</version>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
      <version>${hibernate}</version>
    </dependency>
    <dependency>
      <groupId>org.flywaydb</groupId>
      <artifactId>flyway-database-postgresql</artifactId>
      <version>${flyway}</version>
    </dependency>
    <!-- Hibernate maps JSON columns with it. -->
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>2.19.2</version>
    </dependency>
  </dependencies>
</project>
