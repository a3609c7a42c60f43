<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.firn</groupId>
    <artifactId>firn-parent</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>firn-native</artifactId>
  <description>firn's core and its store clients, which Firn.open needs</description>

  <properties>
    <module.name>io.firn.natives</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.firn</groupId>
      <artifactId>firn</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>${junit.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>${assertj.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <!-- CMake's target firn_java_bundle fills this directory. -->
      <resource>
        <directory>${firn.build}/java/bundle</directory>
        <targetPath>META-INF/firn</targetPath>
      </resource>
    </resources>
  </build>
</project>
