package com.example.shop;

import com.baomidou.mybatisplus.core.incrementer.IdentifierGenerator;
import com.baomidou.mybatisplus.core.toolkit.GlobalConfigUtils;
import com.baomidou.mybatisplus.spring.MybatisSqlSessionFactoryBean;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Mapper;
import org.mybatis.spring.annotation.MapperScan;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Under Boot 3 the application has MyBatis-Plus's starter. Under Boot 4 it is wired by hand. */
@Configuration
@ConditionalOnMissingClass("com.baomidou.mybatisplus.autoconfigure.MybatisPlusAutoConfiguration")
@MapperScan(basePackageClasses = Shop.class, annotationClass = Mapper.class)
class MybatisWithoutStarter {
  @Bean
  MybatisSqlSessionFactoryBean sqlSessionFactory(DataSource database, IdentifierGenerator ids) {
    MybatisSqlSessionFactoryBean factory = new MybatisSqlSessionFactoryBean();
    factory.setDataSource(database);
    factory.setGlobalConfig(GlobalConfigUtils.defaults().setIdentifierGenerator(ids));
    return factory;
  }
}
