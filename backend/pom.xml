<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.daybook</groupId>
    <artifactId>daybook</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>daybook-backend</artifactId>
  <description>The daemon: threads, services and real processes.</description>

  <dependencies>
    <dependency>
      <groupId>dev.daybook</groupId>
      <artifactId>daybook-replay</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.daybook</groupId>
      <artifactId>daybook-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
      <version>1.18.0</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-http</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport-classes-epoll</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport-native-epoll</artifactId>
      <classifier>linux-x86_64</classifier>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport-native-epoll</artifactId>
      <classifier>linux-aarch_64</classifier>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- With -Dmaven.test.skip no test-jar is built, yet Maven would still look for it. -->
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>dev.daybook</groupId>
          <artifactId>daybook-scheduler</artifactId>
          <version>${project.version}</version>
          <type>test-jar</type>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>com.code-intelligence</groupId>
          <artifactId>jazzer-junit</artifactId>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <!-- The daemon sends this script to the nodes, and a site installs it for the IMP to run. -->
      <resource>
        <directory>../libexec</directory>
        <targetPath>dev/daybook/backend/attached/scripts</targetPath>
        <includes>
          <include>daybook-signal</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
